"""Mutation testing of both SDKs' contract modules, with the YAML cases as the only judge."""
