"""AutoGluon on one core, as an estimator. It needs an environment of its own."""

import tempfile

import numpy as np
import pandas as pd

# Bagged without stacking: in five minutes on one core, a second layer would starve the first.
BEST = {
    "presets": "best_quality",
    "time_limit": 300,
    "dynamic_stacking": False,
    "num_stack_levels": 0,
}


class AutoGluon:
    """Its default preset or its best one, aiming at the log loss or the RMSE."""

    def __init__(self, regression: bool, best: bool = False) -> None:
        from autogluon.tabular import TabularPredictor

        self.folder, self.settings = tempfile.TemporaryDirectory(), BEST if best else {}
        aim = {"problem_type": "regression"} if regression else {"eval_metric": "log_loss"}
        self.model = TabularPredictor("target", path=self.folder.name, verbosity=1, **aim)

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> None:
        self.classes_ = np.unique(y)
        self.model.fit(X.assign(target=y), num_cpus=1, **self.settings)
        print("AutoGluon fitted", *self.model.model_names())

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.model.predict(X).to_numpy()

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return self.model.predict_proba(X).reindex(columns=self.classes_, fill_value=0).to_numpy()
