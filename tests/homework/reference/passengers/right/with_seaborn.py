import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import seaborn as sns
from sklearn.linear_model import LinearRegression

titanic = pd.read_csv("data/titanic.csv")

mean_fare = round(titanic.groupby("Survived")["Fare"].mean()[1], 2)

rates = pd.crosstab(titanic.Pclass, titanic.Sex, titanic.Survived, aggfunc="mean")

titanic["band"] = pd.cut(titanic.Age, [0.0, 12.0, 18.0, 60.0, 80.0])
by_age = titanic.groupby("band", observed=True).size()

aged = titanic[titanic.Age.notna()]
model = LinearRegression()
model.fit(aged[["Pclass", "Age"]].to_numpy(), aged.Fare.to_numpy())

ax_class = sns.barplot(titanic, x="Pclass", y="Survived", hue="Pclass", errorbar=None)
plt.show()

ax_age = sns.histplot(titanic, x="Age", bins=np.arange(0, 90, 10))
plt.show()

q1 = "(C)"
q2 = "d, a"
