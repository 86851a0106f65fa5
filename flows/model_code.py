"""What MLflow stores in place of a pickle, and runs to load a registered model."""

from mlflow.models import set_model

from flows.packed_model import PackedModel

set_model(PackedModel())
