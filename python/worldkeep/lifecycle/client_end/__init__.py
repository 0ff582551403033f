"""A client's half of the lifecycle: joining, following travel, redialling, and its calls."""
