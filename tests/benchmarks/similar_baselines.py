"""What Gardener's duplicates and labels are measured against: search, plain cosines and a plain classifier."""

import re
import sqlite3

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression


def text_of(record):
    return f"{record.title}\n{record.body}"


class Keywords:
    """SQLite FTS5 with bm25."""

    def __init__(self):
        self.database = sqlite3.connect(":memory:")
        self.database.execute("CREATE VIRTUAL TABLE issues USING fts5(title, body, tokenize='porter unicode61')")

    def add(self, record):
        row = (record.number, record.title, record.body)
        self.database.execute("INSERT INTO issues(rowid, title, body) VALUES (?, ?, ?)", row)

    def search(self, text):
        words = list(dict.fromkeys(re.findall(r"\w+", text.lower())))[:200] or ["_"]
        query = "SELECT rowid FROM issues WHERE issues MATCH ? ORDER BY bm25(issues, 2, 1) LIMIT 10"
        return [number for (number,) in self.database.execute(query, [" OR ".join(f'"{word}"' for word in words)])]


class Cosines:
    """The mean of TF-IDF and embedding cosines, less a little for age. Its word counts come from the whole file."""

    def __init__(self, records, gists):
        self.words = TfidfVectorizer(sublinear_tf=True).fit_transform(map(text_of, records))
        self.gists = gists
        self.numbers = np.array([record.number for record in records])
        self.days = np.array([record.created_at.timestamp() / 86_400 for record in records])

    def mean(self, position):
        words = (self.words @ self.words[position].toarray()[0])[:position]
        return (words + self.gists[:position] @ self.gists[position]) / 2

    def search(self, position):
        scores = self.mean(position) - 0.02 * np.log1p(self.days[position] - self.days[:position])
        return self.numbers[np.argsort(-scores)[:10]].tolist()

    def claim(self, position):
        scores = self.mean(position)
        return int(self.numbers[scores.argmax()]) if scores.max(initial=0) > 0.6 else None


def classifier_chances(earlier, later):
    """TF-IDF with logistic regression: (chance, whether the label was given) for each later issue and label."""
    words = TfidfVectorizer(sublinear_tf=True, min_df=2)
    known, unseen = words.fit_transform(map(text_of, earlier)), words.transform(map(text_of, later))
    chances = []
    for label in sorted({label for record in earlier for label in record.labels}):
        given = [label in record.labels for record in earlier]
        if 10 <= sum(given) < len(given):
            model = LogisticRegression(C=10, solver="liblinear").fit(known, given)
            chances += zip(model.predict_proba(unseen)[:, 1], (label in each.labels for each in later), strict=True)
    return chances
