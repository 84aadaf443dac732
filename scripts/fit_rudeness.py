"""Fit the weights of the gate's guard of tone on tone_examples.toml, and print their held-out errors."""

import json
import tomllib
from pathlib import Path

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from calibrate.regression.guards.rudeness import WEIGHTS, tone_vectors


def main() -> None:
    examples = tomllib.loads(Path(__file__).with_name("tone_examples.toml").read_text("utf-8"))
    vectors = tone_vectors(examples["rude"] + examples["civil"])
    is_rude = np.arange(len(vectors)) < len(examples["rude"])
    model = LogisticRegression(C=12, max_iter=1000)
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    flagged = cross_val_predict(model, vectors, is_rude, cv=folds)
    caught, wrongly = flagged[is_rude].mean(), flagged[~is_rude].mean()
    print(f"Held out, it flags {caught:.0%} of the rude sentences and {wrongly:.0%} of the civil ones.")
    model.fit(vectors, is_rude)
    weights = {"intercept": round(model.intercept_[0], 3), "weights": model.coef_[0].round(3).tolist()}
    WEIGHTS.write_text(json.dumps(weights) + "\n")


if __name__ == "__main__":
    main()
