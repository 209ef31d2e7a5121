import matplotlib.pyplot as plt
import pandas as pd
from sklearn.linear_model import LinearRegression

df = pd.read_csv("data/titanic.csv")

mean_fare = df.query("Survived == 1").Fare.mean()

rates = df.groupby(["Pclass", "Sex"]).Survived.mean().unstack()[["male", "female"]]

by_age = pd.cut(df.Age, [0, 12, 18, 60, 80]).value_counts()

rows = df[["Pclass", "Age", "Fare"]].dropna()
model = LinearRegression().fit(rows[["Pclass", "Age"]], rows[["Fare"]])

fig, (ax_class, ax_age) = plt.subplots(1, 2)
df.groupby("Pclass").Survived.mean().plot.bar(ax=ax_class, ylabel="Share")
df.Age.plot.hist(ax=ax_age, bins=8, range=(0, 80))
ax_age.set(xlabel="Age in years")

q1 = ["c"]
q2 = {"A", "D"}
