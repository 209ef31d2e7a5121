import solution

from autograder.testing import mistake


@mistake(of="double", hint="That is the square.")
def squares(x):
    return x**2


@mistake(of="total", hint="That is the mean.")
def averages(x):
    return x.mean()


@mistake(of="Tally", hint="Where did the start go?")
class StartsAtZero(solution.Tally):
    def __init__(self, start):
        self.sum = 0
