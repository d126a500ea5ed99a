"""scikit-learn's estimator checks, with a reason for each one that a method cannot meet."""

from sklearn.utils.estimator_checks import parametrize_with_checks

RANDOM_DRAWS = {
    "check_sample_weight_equivalence_on_dense_data": (
        "Repeating a row changes the random draws, where doubling its weight does not. "
        "RandomForestClassifier is excused from this check for the same reason."
    ),
}
WEIGHTS_AVERAGE_ONE = dict.fromkeys(
    RANDOM_DRAWS, "Scaling all weights changes nothing, where repeating all rows weakens a penalty."
)


def estimator_checks(*cases):
    """Parametrize a test over `(estimator, {check's name: why it cannot pass})` pairs."""
    excuses = {repr(estimator): excused for estimator, excused in cases}
    return parametrize_with_checks(
        [estimator for estimator, _ in cases],
        expected_failed_checks=lambda estimator: excuses[repr(estimator)],
    )
