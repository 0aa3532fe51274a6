-- The letters "sitw" in the file's header tell a store from any other SQLite database.
PRAGMA application_id = 0x73697477;
