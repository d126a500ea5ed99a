"""Measure why a prediction problem is hard, and grow the forest that fits it.

The names in ``__all__`` are the public interface, with ``woodgrain.extend``. Other submodules are
private.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from woodgrain._base.errors import DriftWarning as DriftWarning
from woodgrain._base.errors import InputError as InputError
from woodgrain._base.version import __version__ as __version__

if TYPE_CHECKING:
    from woodgrain.advice.adviser import Advice as Advice
    from woodgrain.advice.adviser import advise as advise
    from woodgrain.complexity.hardness import hardness as hardness
    from woodgrain.complexity.measuring import measure as measure
    from woodgrain.complexity.profile import Profile as Profile
    from woodgrain.data.text.declaring import as_text as as_text
    from woodgrain.diagnosis.analysis import Analysis as Analysis
    from woodgrain.diagnosis.analysis import analyze as analyze
    from woodgrain.evaluation.compare import compare as compare
    from woodgrain.evaluation.comparison import Comparison as Comparison
    from woodgrain.evaluation.evaluate import Evaluation as Evaluation
    from woodgrain.evaluation.evaluate import evaluate as evaluate
    from woodgrain.models.additive.model import AdditiveClassifier as AdditiveClassifier
    from woodgrain.models.additive.model import AdditiveRegressor as AdditiveRegressor
    from woodgrain.models.auto.forest import AutoForestClassifier as AutoForestClassifier
    from woodgrain.models.auto.forest import AutoForestRegressor as AutoForestRegressor
    from woodgrain.models.bagging import BaggedForestClassifier as BaggedForestClassifier
    from woodgrain.models.boosted.forest import BoostedForestClassifier as BoostedForestClassifier
    from woodgrain.models.boosted.forest import BoostedForestRegressor as BoostedForestRegressor
    from woodgrain.models.oblique import ObliqueForestClassifier as ObliqueForestClassifier
    from woodgrain.models.oblique_regressor import (
        ObliqueForestRegressor as ObliqueForestRegressor,
    )
    from woodgrain.models.subspace import SubspaceForestClassifier as SubspaceForestClassifier
    from woodgrain.reading.table import Table as Table
    from woodgrain.reading.table import read_table as read_table
    from woodgrain.registry import make_classifier as make_classifier
    from woodgrain.registry import make_regressor as make_regressor
    from woodgrain.report.tree_plot import plot_tree as plot_tree
    from woodgrain.research.lab.consistency import consistency as consistency
    from woodgrain.research.lab.curves import Consistency as Consistency
    from woodgrain.research.lab.distributions import Distribution as Distribution
    from woodgrain.research.study.findings import Study as Study
    from woodgrain.research.study.study import study as study
    from woodgrain.serving.contributions.explainer import contributions as contributions
    from woodgrain.serving.drift import Drift as Drift
    from woodgrain.serving.drift import drift as drift
    from woodgrain.serving.export.writing import export as export
    from woodgrain.serving.fitting import fit as fit
    from woodgrain.store.model_file import load as load
    from woodgrain.store.model_file import save as save
    from woodgrain.tree.classifier import ObliqueTreeClassifier as ObliqueTreeClassifier

# Each name is imported on first use, so that importing the package stays instant.
_HOMES = {
    "AdditiveClassifier": "models.additive.model",
    "AdditiveRegressor": "models.additive.model",
    "Advice": "advice.adviser",
    "Analysis": "diagnosis.analysis",
    "AutoForestClassifier": "models.auto.forest",
    "AutoForestRegressor": "models.auto.forest",
    "BaggedForestClassifier": "models.bagging",
    "BoostedForestClassifier": "models.boosted.forest",
    "BoostedForestRegressor": "models.boosted.forest",
    "Comparison": "evaluation.comparison",
    "Consistency": "research.lab.curves",
    "Distribution": "research.lab.distributions",
    "Evaluation": "evaluation.evaluate",
    "Drift": "serving.drift",
    "ObliqueForestClassifier": "models.oblique",
    "ObliqueForestRegressor": "models.oblique_regressor",
    "ObliqueTreeClassifier": "tree.classifier",
    "Profile": "complexity.profile",
    "Study": "research.study.findings",
    "SubspaceForestClassifier": "models.subspace",
    "Table": "reading.table",
    "advise": "advice.adviser",
    "analyze": "diagnosis.analysis",
    "compare": "evaluation.compare",
    "consistency": "research.lab.consistency",
    "evaluate": "evaluation.evaluate",
    "contributions": "serving.contributions.explainer",
    "drift": "serving.drift",
    "export": "serving.export.writing",
    "fit": "serving.fitting",
    "hardness": "complexity.hardness",
    "load": "store.model_file",
    "make_classifier": "registry",
    "make_regressor": "registry",
    "measure": "complexity.measuring",
    "plot_tree": "report.tree_plot",
    "read_table": "reading.table",
    "as_text": "data.text.declaring",
    "save": "store.model_file",
    "study": "research.study.study",
}

if not TYPE_CHECKING:
    __all__ = sorted([*_HOMES, "DriftWarning", "InputError", "__version__"])

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"module 'woodgrain' has no attribute {name!r}")
        return getattr(import_module(f"woodgrain.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return list(__all__)
