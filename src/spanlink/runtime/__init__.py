"""Opening a model to predict with, and running its graphs in onnxruntime."""
