"""Published safetensors, turned into what runs quickly on a CPU. None of it takes PyTorch."""
