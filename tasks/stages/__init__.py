"""The stages. Each imports its heavy libraries only when it runs, so reusing a result is quick."""
