"""A WordPress blog with two default themes, on its own MariaDB."""

import getpass
import json
import shutil
import socket
import subprocess
from contextlib import contextmanager

from benchmarks.acts.posts import NAME, PAGES, TAGLINE
from benchmarks.acts.relay import fetch
from benchmarks.acts.servers import free_port, listening, php_server

THEMES = ("twentytwentyone", "twentytwentythree")
CONFIG = """<?php
foreach (json_decode(file_get_contents(__DIR__ . "/constants.json")) as $name => $value) {
    define($name, $value);
}
$table_prefix = "wp_";
require_once ABSPATH . "wp-settings.php";
"""
NO_EMOJI = '<?php remove_action("wp_head", "print_emoji_detection_script", 7);'
# What a web server's rewrite rules do for pretty permalinks.
ROUTER = """<?php
if (is_file(__DIR__ . parse_url($_SERVER["REQUEST_URI"], PHP_URL_PATH))) return false;
$_SERVER["SCRIPT_NAME"] = $_SERVER["PHP_SELF"] = "/index.php";
require __DIR__ . "/index.php";
"""
INSTALL = """
function wp_new_blog_notification() {}
require ABSPATH . "wp-admin/includes/upgrade.php";
wp_install($in["name"], "marta", "marta@example.org", true, "", "a-long-test-password");
"""
SET_UP = """
foreach ([1, 2, 3] as $sample) wp_delete_post($sample, true);
update_option("blogdescription", $in["tagline"]);
update_option("show_avatars", 0);
update_option("ping_sites", "");
update_option("default_pingback_flag", 0);
update_option("permalink_structure", "/%year%/%monthnum%/%postname%/");
// Search, recent posts, archives and categories, of the widgets that come installed.
wp_set_sidebars_widgets(["sidebar-1" => ["block-2", "block-3", "block-5", "block-6"]]);
$menu = wp_create_nav_menu("Main");
set_theme_mod("nav_menu_locations", ["primary" => $menu]);
delete_option("rewrite_rules");
"""
SAVE_PAGE = """
$known = get_page_by_title($in["title"]);
$id = wp_insert_post(["ID" => $known->ID ?? 0, "post_type" => "page", "post_status" => "publish",
    "post_title" => $in["title"], "post_content" => $in["text"]]);
if (!$known) wp_update_nav_menu_item(wp_get_nav_menu_object("Main")->term_id, 0, [
    "menu-item-object-id" => $id, "menu-item-object" => "page",
    "menu-item-type" => "post_type", "menu-item-status" => "publish"]);
"""
SAVE = """
require_once ABSPATH . "wp-admin/includes/taxonomy.php";
foreach ($in["posts"] as $post) {
    $post["post_category"] = [wp_create_category($post["category"])];
    get_post($post["import_id"])
        ? wp_update_post($post + ["ID" => $post["import_id"]]) : wp_insert_post($post);
}
"""


def _id(post):
    # Far enough apart for the revisions that WordPress numbers in between.
    return 1000 * (post.number + 1)


def _fields(post):
    blocks = (f"<!-- wp:paragraph --><p>{p}</p><!-- /wp:paragraph -->" for p in post.paragraphs)
    return {
        "import_id": _id(post),
        "post_title": post.title,
        "post_name": post.slug,
        "post_date": f"{post.date:%Y-%m-%d %H:%M:%S}",
        "post_content": "\n\n".join(blocks),
        "post_status": "publish",
        "tags_input": post.tags,
        "category": post.category,
    }


class WordPress:
    def __init__(self, software, folder, origin, database):
        self.folder, self.origin, self.port = folder, origin, free_port()
        source = software / "usr/share/wordpress"
        # Debian links some files to packages that are not needed here.
        shutil.copytree(source, folder, symlinks=True)
        constants = {
            "DB_NAME": "test",
            "DB_USER": "root",
            "DB_PASSWORD": "",
            "DB_HOST": f"localhost:{database}",
            "DB_CHARSET": "utf8mb4",
            "WP_HOME": origin,
            "WP_SITEURL": origin,
            "WP_DEFAULT_THEME": THEMES[0],
            "WP_HTTP_BLOCK_EXTERNAL": True,
            "DISABLE_WP_CRON": True,
        }
        (folder / "constants.json").write_text(json.dumps(constants))
        (folder / "wp-config.php").write_text(CONFIG)
        (folder / "router.php").write_text(ROUTER)
        (folder / "wp-content/mu-plugins").mkdir()
        (folder / "wp-content/mu-plugins/no-emoji.php").write_text(NO_EMOJI)
        self.php(INSTALL, first='define("WP_INSTALLING", true);', name=NAME)
        self.php(SET_UP, tagline=TAGLINE)
        for title, text in PAGES.items():
            self.save_page(title, text)

    def php(self, code, first="", **values):
        """Runs `code` as the administrator, with `values` in `$in`."""
        script = f"""{first} $_SERVER["HTTP_HOST"] = "{self.origin.removeprefix("http://")}";
            require "wp-load.php";
            if (!wp_installing()) wp_set_current_user(1);
            $in = json_decode(stream_get_contents(STDIN), true);
            {code}"""
        options = {"cwd": self.folder, "input": json.dumps(values), "text": True}
        subprocess.run(["php", "-r", script], check=True, **options)

    def save(self, *posts):
        self.php(SAVE, posts=[_fields(post) for post in posts])

    def save_page(self, title, text):
        self.php(SAVE_PAGE, title=title, text=text)

    def delete(self, post):
        self.php('wp_trash_post($in["id"]);', id=_id(post))

    def rename(self, old, new):
        self.save(new)

    def set_name(self, name):
        self.php('update_option("blogname", $in["name"]);', name=name)

    def set_theme(self, index):
        self.php('switch_theme($in["theme"]);', theme=THEMES[index])

    def build(self):
        # The next load after a theme switch also moves the widgets and menus over.
        self.php("wp_cache_flush(); flush_rewrite_rules(false);")

    def get(self, path):
        return fetch(self.port, path, self.origin)


@contextmanager
def mariadb(folder):
    """Yields the socket of a new server, which has an empty database named `test`."""
    options = ["--no-defaults", f"--datadir={folder}", f"--user={getpass.getuser()}"]
    install = ["mariadb-install-db", *options, "--auth-root-authentication-method=normal"]
    subprocess.run(install, check=True, stdout=subprocess.DEVNULL)
    address = str(folder / "socket")
    command = ["/usr/sbin/mariadbd", *options, "--skip-networking", f"--socket={address}"]
    with listening(command, socket.AF_UNIX, address):
        yield address


@contextmanager
def running(software, folder, origin, posts):
    with mariadb(folder / "mariadb") as database:
        site = WordPress(software, folder / "wordpress", origin, database)
        site.save(*posts)
        with php_server(site.port, "router.php", cwd=site.folder):
            yield site
