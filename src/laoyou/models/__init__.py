"""The model list, their download, and one thin class for each network."""

import os

# onnxruntime reads this as it is imported. We contact the hub and the operator's endpoints, and nobody else.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
