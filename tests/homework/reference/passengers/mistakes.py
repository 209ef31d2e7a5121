import matplotlib.pyplot as plt
import pandas as pd
import solution
from sklearn.linear_model import LinearRegression

from autograder.testing import mistake


@mistake(of="mean_fare", hint="This is the mean over everyone. Keep only the survivors.")
def everyone():
    return solution.titanic["Fare"].mean()


@mistake(of="rates", hint="These are percentages. Give shares from 0 to 1.")
def percentages():
    return 100 * solution.rates


@mistake(of="by_age", hint="Check which end of each interval is closed.")
def closed_on_the_left():
    return pd.cut(solution.titanic["Age"], [0, 12, 18, 60, 80], right=False).value_counts(sort=False)


@mistake(of="model", hint="Leave out the passengers of unknown age. Do not fill their ages in.")
def fills_ages():
    features = solution.titanic[["Pclass", "Age"]]
    return LinearRegression().fit(features.fillna(features.mean()), solution.titanic["Fare"])


@mistake(of="ax_class", hint="These bars count the survivors. Draw their share of each class.")
def counts_survivors():
    _, ax = plt.subplots()
    return solution.titanic.groupby("Pclass")["Survived"].sum().plot.bar(ax=ax, ylabel="Survivors")


@mistake(of="ax_age", hint="Give the edges of the bins, not their number.")
def eight_automatic_bins():
    _, ax = plt.subplots()
    ax.hist(solution.titanic["Age"].dropna(), bins=8)
    ax.set_xlabel("Age")
    return ax
