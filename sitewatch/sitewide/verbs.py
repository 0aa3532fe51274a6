"""The verbs that show that a request acts, and the splitting of a name into words.

Links and the requests of a page's scripts are judged by these same lists, strongest first.
"""

import re
import unicodedata
from functools import lru_cache


def _folded(text: str) -> str:
    """In lower case and without accents, since URLs spell a word either way."""
    letters = unicodedata.normalize("NFKD", text.lower().replace("ı", "i"))
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def word_set(text: str) -> frozenset[str]:
    """The words of a list that spaces separate, spelled as `words` returns them."""
    return frozenset(_folded(text).split())


LEAVING = word_set(
    "logout unsubscribe unsub optout abmelden abmeldung ausloggen uitloggen afmelden déconnexion"
    " déconnecter désabonner désinscription desconectar salir sair deslogar esci disconnetti"
    " wyloguj odhlásit kijelentkezés deconectare odjava çıkış keluar выход выйти вийти vyhod"
    " αποσύνδεση خروج התנתק ログアウト 로그아웃 退出 退出登录 注销 登出"
)
# These do harm whoever sends them.
DESTROYING = LEAVING | word_set(
    "delete del destroy remove erase trash purge revert rollback undo revoke deactivate addtocart"
    " emptycart upvote downvote unvote unwatch unfollow unlike unpublish"
    " löschen loeschen entfernen supprimer eliminar elimina borrar excluir apagar verwijderen"
    " usuń smazat radera удалить 删除 削除"
)
COMMITTING = word_set("vote buy buynow purchase subscribe cancel approve reject toggle")
# These change an account, or what only an account may change.
CHANGING = word_set(
    "markread accept decline confirm restore reset clear dismiss enable disable activate"
    " publish save send follow like watch suspend impersonate loginas retry restart resend"
    " unblock unban unlock unpin unstar unflag unhide unarchive enrol enroll unenrol unenroll"
)
# In a link these are commands. In a script's GET they name data, as `/api/rate` does.
COMMANDING = word_set(
    "add star rate flag ban block lock pin hide mute close reopen join leave mark move run switch"
    " checkout react protect assign promote become reorder bookmark stick empty"
)
# These mostly name a form or a list, and act when they are posted.
EDITING = word_set(
    "create update edit change add set mark submit archive upload move rename checkout pay"
    " transfer stop play build"
)
READING = word_set("get list load loadmore fetch find search msearch query queries filter lookup")
VERBS = DESTROYING | COMMITTING | CHANGING | COMMANDING | EDITING

# Titles use these in other senses: `trash-cans`, `mark-twain`, `playa-del-carmen`.
AMBIGUOUS = (
    word_set("del trash vote purchase clear save send follow like watch") | COMMANDING | EDITING
) - {"checkout"}
# What site software acts on. Beside one of these, an ambiguous word is a verb.
OBJECTS = word_set(
    "id all item post page topic thread comment message msg user member friend account profile"
    " file image photo entry record row order product cart basket wishlist address subscription"
    " notification session cache cron job task issue bug default status password"
)

_PHRASES = {
    "logout": r"(?:log|sign) ?(?:me )?o(?:ut|ff)|log(?:ga?)? ?u[td]|kirjaudu ?ulos|dang ?xuat"
    r"|cerrar ?sesion|(?:terminar|encerrar) ?sessao",
    "optout": r"opt out",
    "upvote": r"vote ?up|up vote",
    "downvote": r"vote ?down|down vote",
    "buynow": r"buy now",
    "loginas": r"log ?in as",
    "addtocart": r"add ?to ?[a-z]+",
    "emptycart": r"(?:empty|clear) ?(?:cart|basket)",
    "create": r"(?:post|page) new",  # WordPress stores a draft as it shows the form
    "markread": r"mark ?(?:all ?)?(?:as ?)?(?:un)?(?:read|seen|patrolled)",
}
_PHRASE = re.compile("|".join(rf"\b(?P<{word}>{forms})\b" for word, forms in _PHRASES.items()))
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")
_LETTERS = re.compile(r"[^\W\d_]+")

# Shorter verbs start too many other words: `delta`, `banner`, `address`.
_DISTINCTIVE_LENGTH = 6
_ENDING = r"l?(?:e?[drsn]|ers|ings?|ations?)|ions?|(?:ment|ance|ement)s?|able|ly|al"


def _any_of(verbs: frozenset[str], shortest: int = 0) -> str:
    """A pattern that tries the longest first, so that `delete` wins over `del`."""
    fitting = (verb for verb in verbs if len(verb) >= shortest)
    return "|".join(sorted(fitting, key=lambda verb: (-len(verb), verb)))


# Compiled by `re` on first use: most runs meet no URL that needs them.
_COMPOUNDS = (
    rf"(.*?)({_any_of(DESTROYING | {'signout', 'logoff'}, _DISTINCTIVE_LENGTH)})"
    rf"(?!(?:{_ENDING})$)(.*)",
    rf"({_any_of(VERBS - AMBIGUOUS, _DISTINCTIVE_LENGTH)})(?!(?:{_ENDING})$)(.+)",
    rf"({_any_of(VERBS)})((?:{_any_of(OBJECTS)})+)s?",
    rf"({_any_of(OBJECTS)})({_any_of(VERBS)})",
)


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """The words of a name, in the spelling of the lists above.

    `sign_out` gives `logout`, `deleteAll` gives `delete` and `all`, and `delpost` `del` and `post`.
    """
    written = _LETTERS.findall(_folded(_CAMEL_HUMP.sub(" ", name)))
    spaced = " ".join(part for word in written for part in _parts(word))
    return tuple(_PHRASE.sub(lambda phrase: phrase.lastgroup or "", spaced).split())


def _parts(word: str) -> tuple[str, ...]:
    """A compound's verb and what stands around it, or else the word alone."""
    if word not in VERBS and not _PHRASE.fullmatch(word):
        for pattern in _COMPOUNDS:
            if compound := re.fullmatch(pattern, word):
                return tuple(filter(None, compound.groups()))
    return (word,)
