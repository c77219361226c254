"""The papers' networks. Importing this package loads no PyTorch; its modules do."""
