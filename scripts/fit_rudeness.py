"""Fit the weights of the gate's guard of tone on tone_examples.toml, and print their held-out errors."""

import json
import tomllib
from pathlib import Path

import numpy as np
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from calibrate.regression.guards.rudeness import WEIGHTS, embeddings, word_features

#: The inverse of each model's regularisation.
STRENGTHS = {"plain": 3, "quoted": 12, "words": 15}
SMALLEST_WORD_WEIGHT = 0.1


def main() -> None:
    examples = tomllib.loads(Path(__file__).with_name("tone_examples.toml").read_text("utf-8"))
    sentences = examples["rude"] + examples["civil"]
    is_rude = np.arange(len(sentences)) < len(examples["rude"])
    vectorizer = DictVectorizer()
    matrices = [*embeddings(sentences), vectorizer.fit_transform(map(word_features, sentences))]
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    held_out, intercept, weights = np.zeros(len(sentences)), 0.0, {}
    for (name, strength), matrix in zip(STRENGTHS.items(), matrices, strict=True):
        model = LogisticRegression(C=strength, max_iter=1000)
        held_out += cross_val_predict(model, matrix, is_rude, cv=folds, method="decision_function")
        model.fit(matrix, is_rude)
        intercept += model.intercept_[0] / len(STRENGTHS)
        weights[name] = (model.coef_[0] / len(STRENGTHS)).round(2).tolist()
    by_word = zip(vectorizer.feature_names_, weights["words"], strict=True)
    weights["words"] = {term: weight for term, weight in by_word if abs(weight) >= SMALLEST_WORD_WEIGHT}
    WEIGHTS.write_text(json.dumps({"intercept": round(intercept, 2), **weights}) + "\n")
    caught, wrongly = (held_out[is_rude] > 0).mean(), (held_out[~is_rude] > 0).mean()
    print(f"Held out, it flags {caught:.0%} of the rude sentences and {wrongly:.0%} of the civil ones.")


if __name__ == "__main__":
    main()
