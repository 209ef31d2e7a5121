import matplotlib.pyplot as plt
import pandas as pd
from sklearn.linear_model import LinearRegression

from autograder.testing import given

titanic = given(pd.read_csv("data/titanic.csv"))

mean_fare = titanic.loc[titanic["Survived"] == 1, "Fare"].mean()

rates = titanic.pivot_table(index="Pclass", columns="Sex", values="Survived")

by_age = pd.cut(titanic["Age"], [0, 12, 18, 60, 80]).value_counts(sort=False)

known = titanic.dropna(subset=["Age"])
model = LinearRegression().fit(known[["Pclass", "Age"]], known["Fare"])

shares = titanic.groupby("Pclass")["Survived"].mean()
_, ax_class = plt.subplots()
ax_class.bar(shares.index, shares)
ax_class.set_ylabel("Share who survived")

_, ax_age = plt.subplots()
ax_age.hist(titanic["Age"].dropna(), bins=range(0, 81, 10))
ax_age.set_xlabel("Age")

q1 = "c"
q2 = ["a", "d"]
