"""Edits a real Hugo, WordPress and MediaWiki, and counts the events that each act raises.

    python -m benchmarks.acts [hugo|wordpress|mediawiki ...] --software FOLDER [--record DIR]
    python -m benchmarks.acts [hugo|wordpress|mediawiki ...] --replay DIR

FOLDER holds these Debian packages, unpacked with `dpkg -x`: wordpress, mediawiki,
mediawiki-classes, wordpress-theme-twentytwentyone and
wordpress-theme-twentytwentythree. These must be installed: hugo, mariadb-server-core,
mariadb-client-core, php-cli, php-mysql, php-sqlite3, php-xml, php-mbstring and php-intl.
A replay needs none of them.
"""
