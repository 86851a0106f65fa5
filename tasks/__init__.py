"""The stages of the pipeline, their Prefect tasks and their MLflow logging."""
