"""The review page: server-rendered views over the operations that the commands use."""
