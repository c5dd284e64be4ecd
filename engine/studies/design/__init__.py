"""What a study is, and its TOML file."""
