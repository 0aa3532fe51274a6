"""Edits sites in real site software, and counts the events that each act raises.

    python -m benchmarks.acts [SITE ...] --software FOLDER [--record DIR]
    python -m benchmarks.acts [SITE ...] --replay DIR

SITE       In FOLDER: Debian's packages, by `dpkg -x`      Installed
hugo                                                       hugo
wordpress  wordpress, wordpress-theme-twentytwentyone,     php-cli, php-mysql,
           wordpress-theme-twentytwentythree               mariadb-{server,client}-core
mediawiki  mediawiki, mediawiki-classes                    php-{cli,sqlite3,xml,mbstring,intl}
dokuwiki   dokuwiki, php-phpseclib                         php-{cli,xml}
ikiwiki    ikiwiki, libtimedate-perl and what they need    perl
nikola                                                     nikola and jinja2, from PyPI
mdbook                                                     mdbook
hexo       By `npm install --prefix FOLDER`: hexo,         node
           hexo-theme-landscape, hexo-renderer-{ejs,marked,stylus},
           hexo-generator-{index,archive,category,tag}

A replay needs none of them.
"""
