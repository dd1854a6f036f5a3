"""Which classifiers read 90% of the digits, and answer 9 times in 10 within 20 ms?

Needs scikit-learn:  python examples/digits.py [REPORT.html]
"""

import asyncio
import sys

from sklearn.datasets import load_digits
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import feasarm as fa

pixels, digits = load_digits(return_X_y=True)
train, test, train_digits, test_digits = train_test_split(
    pixels / 16, digits, test_size=0.5, random_state=0
)
models = {
    "logistic regression": LogisticRegression(max_iter=1000),
    "naive Bayes": GaussianNB(),
    "3 neighbours": KNeighborsClassifier(3),
    "support vectors": SVC(),
    "shallow tree": DecisionTreeClassifier(max_depth=4, random_state=0),
    "deep tree": DecisionTreeClassifier(random_state=0),
    "forest": RandomForestClassifier(30, random_state=0),
}
for model in models.values():
    model.fit(train, train_digits)


async def measure(trial):
    """A call to a hosted model would be awaited in the same way."""
    (answer,) = await asyncio.to_thread(models[trial.arm].predict, test[[trial.item]])
    return {"correct": answer == test_digits[trial.item]}


require = ["correct >= 90%", "p90(seconds) <= 0.02"]
# The question is about this one pass over these images, so every model ends with a verdict.
result = fa.identify(
    measure, list(models), require, items=range(len(test)), scope="items", workers=2, timeout=10
)
print(result)
print(f"Every model on every image would have taken {len(models) * len(test):,}.")
for path in sys.argv[1:]:
    result.save(path)
