"""What walls and error pages say. All of it is matched in lower case, with plain apostrophes."""

# ruff: noqa: E501

import re
from functools import cache
from typing import NamedTuple


class Wording(NamedTuple):
    """Each is a list of expressions, split at `;` and at line ends."""

    name: str  # a whole headline
    hint: str  # a whole headline that real pages have too
    speech: str  # part of a sentence addressed to the visitor


def folded(text: str) -> str:
    return text.lower().replace("’", "'")


@cache
def any_of(expressions: str) -> re.Pattern[str]:
    return re.compile("|".join(filter(None, map(str.strip, re.split(r"[;\n]", expressions)))))


BOT = Wording(
    name="""
    just a moment; one moment please; (406 )?not acceptable; přístup odepřen; pääsy estetty
    attention required; one more step; pardon our interruption; robot check
    (human|bot|browser) (verification|check|detection); verification required; robot or human
    access (denied|blocked|restricted); request (blocked|rejected|denied); too many requests
    rate limit exceeded; 40[13] (forbidden|unauthorized); (401|403|429|451); ddos.guard
    un instant; accès (refusé|interdit|bloqué); nur einen moment; zugriff verweigert; un momento
    acceso denegado; acesso negado; um momento; accesso negato; ci siamo quasi; toegang geweigerd
    even geduld; odmowa dostępu; cierpliwości; åtkomst nekad; adgang nægtet; erişim engellendi
    bir dakika lütfen; один момент; доступ (запрещ[её]н|ограничен|заборонено); akses ditolak
    しばらくお待ちください; アクセス拒否; 请稍候; 請稍候; 访问被拒绝; 拒绝访问; 人机验证; 잠시만 기다리십시오
    """,
    hint="""
    forbidden; unauthori[sz]ed; blocked; captcha; security (check|checkpoint|verification)
    (client )?challenge( validation)?; waiting room; sicherheitsüberprüfung; vérification; 安全验证; 验证码
    """,
    speech="""
    (checking|verifying) (your browser|if the site connection|(that )?you are|your connection)
    (verify|confirm|prove|make sure|making sure|know)( that)? you('re| are) (a )?(human|not a)
    are you (a )?(human|robot|bot); press (&|and) hold; performing security verification
    enable (javascript and cookies|js and disable); complete the (security check|captcha|challenge)
    you(r ip( address)?| are|'ve|r request|r access)?( has| have| was| is)?( been)?( temporarily)? (blocked|banned|rate.limited)
    (detected|noticed) (unusual|suspicious|automated); unusual (traffic|activity) from your
    you (don't|do not) have permission to (access|view); the requested url was rejected
    access to this (page|site|website|resource) (has been|is|was) (denied|blocked|restricted)
    your access to this (site|service) has been limited; your request is being verified
    (enable|allow) cookies (to continue|and (then )?reload); your browser is (not |un|no longer )supported
    think (that )?you (were|are|might be) a (ro)?bot; you('ve| have) (made|sent) too many requests
    ^\\W*(sorry\\W+)?(\\S+ ){1,3}(is |is currently )?(not |un|n't )available in (your|this) (country|region|location)
    pas (disponible|accessible) (dans|depuis) votre (pays|région); in (ihrem|deinem) land nicht verfügbar
    no está disponible en (tu|su) (país|región); unavailable (in most european|due to legal|for legal)
    trop de (requêtes|demandes); zu viele anfragen; demasiadas solicitudes; слишком много запросов
    you are (now )?in (line|the queue); request unsuccessful; (the )?request (is|was|has been) blocked
    vous (êtes|n'êtes pas) (bien )?(un )?(humain|robot); vérification de votre navigateur
    vous avez été bloqué; sie (ein mensch|kein (ro)?bot(er)?) s[ie]+nd; sind sie ein mensch
    (ihr )?browser wird (über|ge)prüft; sie wurden (blockiert|gesperrt)
    que (usted )?(eres|es) (un )?(ser )?humano; no (eres|es) un robot; comprobando (tu|su) navegador
    você (é|não é) (um )?(humano|robô); (sei|essere) (un )?(essere )?umano; non (sei|essere) un robot
    (je|u) (een mens|geen robot) bent; (nie )?jesteś (człowiekiem|robotem); du (är|er) (en |et )?m[äe]nn
    insan olduğunuz; robot olmadığınız; вы (не робот|человек); ви (не робот|людина)
    проверка (вашего )?браузера; 人間であることを; ロボットではないこと; アクセスが(拒否|ブロック|制限)され
    您是(否是)?真人; 请完成.{0,4}验证; 正在(检查|验证)您的浏览器; 사람인지 확인; 로봇이 아; 접근이 (거부|차단)
    أنك (إنسان|لست روبوت); شما ربات نیستید; שאתה (אנושי|לא רובוט); anda (adalah manusia|bukan robot)
    bạn là con người; คุณเป็นมนุษย์
    """,
)

LOGIN = Wording(
    name="""
    (log|sign)[ -]?(in|on) required; (authentication|authorization) required; session expired
    password (required|protected); members only; connexion requise; anmeldung erforderlich
    before you continue( to \\S+)?; age (verification|gate); are you (over|at least) \\d\\d( .{1,20})?
    """,
    hint="""
    (please |member |customer |user )?(log|sign)[ -]?(in|on)( to .{1,30}| or (sign up|register))?
    welcome back; protected.*; (se )?connecter; connexion; connectez-vous; identifiez-vous
    anmeld(en|ung); einloggen; inici(ar|o de|a) sesión; entrar; iniciar sessão; acced(i|er); inloggen
    zaloguj się; logowanie; logga in; logg? inn?d?; kirjaudu( sisään)?; přihlášení; giriş( yap)?
    вход; войти; авторизация; увійти; ログイン; 登录; 登入; 로그인; تسجيل الدخول; התחברות; masuk; đăng nhập
    """,
    speech="""
    (log|sign)[ -]?in (or \\w+( up)? )?to (continue|(view|see|access|read) this (page|content))
    you (must|need to|have to) (be (logged|signed)[ -]in|(log|sign)[ -]?in) (to (view|see|access|continue)|first)
    this (page|content|site|post|store) is password.protected; your session has (expired|timed out)
    (connectez|identifiez)-vous pour (continuer|accéder); vous devez (être connecté|vous connecter)
    melden sie sich an, um (fortzufahren|diese); sie müssen (angemeldet|eingeloggt) sein
    inici[ae] sesión para (continuar|ver est); faça login para continuar; accedi per continuare
    войдите, чтобы продолжить; ログインが必要です; 请先登录; 로그인이 필요
    """,
)

ERROR = Wording(
    name="""
    (5\\d\\d |400 )?(internal server error|bad gateway|gateway time.?out|bad request)
    (5\\d\\d )?service (is )?(temporarily )?unavailable; 5[0-3]\\d
    (unexpected |internal )?(server|application|runtime) error( 5\\d\\d)?; server error in .* application
    this (site can't be reached|page isn't working); (hiba|chyba|virhe|hata|fel|fejl|feil|eroare) 5\\d\\d
    web server is returning an unknown error; this (store|shop) is (currently )?unavailable
    (database|proxy|unexpected|fatal) error; error establishing a database connection
    something('s| has)? (went|gone) wrong; an? (\\w+ ){0,2}error (has )?occurr?ed
    (web )?server is down; connection timed out; origin is unreachable; no healthy upstream
    whitelabel error page; the request could not be satisfied; backend fetch failed
    (we're |we are |(web)?site (is )?)?(currently |temporarily )?(down for|under|undergoing|closed for) (scheduled )?maintenance
    (we'll |we will )?be (right back|back (soon|shortly)); (web)?site (is )?(offline|(temporarily )?unavailable)
    (this )?(account|website|site) (has been )?suspended; welcome to nginx; apache2 .* default page
    site en maintenance; maintenance en cours; service indisponible; une erreur (est survenue|s'est produite)
    erreur (interne( du)? )?serveur; (interner )?serverfehler; (es ist )?ein fehler (ist )?aufgetreten
    wir sind (gleich|bald) (wieder da|zurück); (sitio |estamos )?en mantenimiento; algo (salió|ha ido) mal
    servicio no disponible; (site |estamos )?em manutenção; algo deu errado; (sito )?in manutenzione
    qualcosa è andato storto; er (is|ging) iets (mis|fout)(gegaan)?; przerwa techniczna; coś poszło nie tak
    что-то пошло не так; (внутренняя )?ошибка сервера; (ведутся )?технические работы
    (ただいま|只今|現在)?メンテナンス中(です)?; エラーが発生しました; (系统|网站|系統|網站)(维护|維護)中; 服务器错误
    (서비스|시스템) 점검 ?중(입니다)?; الموقع تحت الصيانة; حدث خطأ( ما)?
    """,
    hint="""
    (site |scheduled )?maintenance( mode)?; error( page)?; (temporarily )?unavailable; erreur; fehler
    huoltokatko; bakım çalışması; údržba; karbantartás; vedligeholdelse; vedlikehold; mentenanță
    wartung(sarbeiten|smodus)?; mantenimiento; manutenção; manutenzione; errore?; erro; onderhoud; fout
    błąd; underhåll; ошибка; エラー; 错误; 오류; خطأ
    """,
    speech="""
    an? (unexpected )?error (has )?occurred (while processing|in the application); upstream connect error
    (client|server)-side exception has occurred; (the )?server (encountered an|is temporarily unable)
    there has been a critical error on; (briefly |temporarily )unavailable (for|due to) (scheduled )?maintenance
    (web)?site is (currently |temporarily )?((down|offline|closed|unavailable) for|under(going)?) (\\w+ )?maintenance
    we('re| are) (currently )?(performing|doing|undergoing|carrying out|down for) (\\w+ ){0,2}maintenance
    we('re| are) (currently )?(experiencing|having) (some )?technical; something went wrong( on our|[.!,])
    (web)?site is (currently|temporarily) (unavailable|offline|down); please try again (later|in a few)
    (we'll|will|should|expect to) be back (online |up )?(soon|shortly|by|in a)
    (trouble|problem|error) loading (this|the) page; fatal error: uncaught
    (high|heavy) (traffic|load|demand).{0,60}(wait|try again|come back); victime de son succès
    (is|are) (currently |temporarily )?(down for|under|undergoing) (\\w+ )?maintenance; est en maintenance
    site.{0,40} (est|actuellement) (en (cours de )?maintenance|(momentanément |temporairement )?indisponible)
    réessayer (plus tard|ultérieurement); (seite|website|shop).{0,30}(vorübergehend|derzeit|zurzeit) nicht (erreichbar|verfügbar)
    führen (\\w+ )?wartungsarbeiten; versuchen sie es später; sitio.{0,30}en mantenimiento
    (inténtalo|inténtelo|intente|vuelva a intentarlo)( de nuevo| nuevamente)? más tarde
    tente novamente mais tarde; riprova(re)? più tardi; probeer het later; spróbuj ponownie później
    försök igen senare; prøv igj?en senere; daha sonra tekrar dene; попробуйте (позже|позднее)
    сайт временно недоступен; メンテナンスを(実施|行って); しばらく.{0,12}(再度|もう一度); 请稍后再试; 請稍後再試
    잠시 후 다시; coba lagi nanti; thử lại sau; المحاولة (مرة أخرى )?لاحق
    """,
)

NOT_FOUND = Wording(
    name="""
    (4(04|10) )?((the |this |that )?(page|file|product|article|post|content|document|resource) (was )?)?not found( 404)?
    4(04|10)( page| gone)?; nothing (was )?found; no such page; (this )?page (is )?(unavailable|missing)
    (404 )?(page (introuvable|non trouvée|inexistante)|(seite )?nicht gefunden|p[áa]gina (no|não) encontrada)
    (404 )?(pagina (non trovata|niet gevonden)|nie znaleziono strony|strona nie (istnieje|została znaleziona))
    (404 )?(sidan (hittades inte|kunde inte hittas)|siden (blev |ble )?ikke fun[dn]et|sivua ei löy\\w+)
    (404 )?(stránka nenalezena|az oldal nem található|pagina nu a fost găsită|sayfa bulunamadı)
    (404 )?(страница не найдена|сторінку не знайдено|η σελίδα δεν βρέθηκε|halaman tidak ditemukan)
    (404 )?((页面|頁面)(未找到|不存在|找不到了?)|(找不到|未找到)(页面|頁面|網頁|网页)|không tìm thấy trang|ไม่พบหน้า\\S*)
    (404 )?(الصفحة غير موجودة|صفحه (پیدا|یافت) نشد|ה(דף|עמוד) לא נמצא|पेज नहीं मिला)
    """,
    hint="(?!)",
    speech="""
    (page|url|content|article|product)\\b.{0,45}((could|can)( ?not|'t|n't) be found|was(n't| not) found)
    (this|that|the|requested) page\\b.{0,40}(does(n't| not) (seem to )?exist|no longer (exists|available)|is(n't| not) (available|here))
    (can't|cannot|couldn't|could not|unable to) (seem to )?find ((the|that|this) page|what you('re| are| were) looking)
    this page (has been|was) (removed|deleted)
    page you('re| are| were) looking for; nothing was found at this location
    (pas trouvé|ne trouvons pas|impossible de trouver) (la|cette) page; page.{0,40}(n'existe (pas|plus)|est introuvable)
    seite.{0,45}(nicht gefunden|nicht finden|existiert (leider )?nicht|gibt es (leider )?nicht)
    p[áa]gina.{0,40}((no|não) (existe|foi encontrada|se ha encontrado)|non (esiste|è stata trovata)|bestaat niet|niet (vinden|gevonden))
    (no|não) (\\w+ ){0,2}encontra\\w+ (la|esta|a) página; strona.{0,40}nie istnieje; страниц.{0,40}не (найдена|существует)
    ページ[はが].{0,12}(見つかりません|存在しません); (页面|頁面).{0,8}(不存在|找不到); 페이지를 찾을 수 없
    """,
)

# Around a headline, these say nothing of their own.
FILLER = """
    \\b(w?h?oo+ps|o?ups|hoppla|uh.oh|(we're |we are )?sorry|désolé|http( status)?)\\b; \\b(error |status )?(code|status)(?= \\d)
    (?<!server )\\b(error|erreur|fehler|errore?|erro|fout|błąd|ошибка)(?= ?\\d); (?<=\\d )(error|erreur|fehler)$
"""
# On a page without menus: enough in a line or two with no title, and otherwise with an EXCUSE.
FAILURE = """
    \\b(errors?|exception|fail(ed|ure)|denied|forbidden|timed? ?out|not allowed|invalid|refused|apologi[sz]e)\\b; accessdenied
    erreur; fehler; \\berrore?\\b; \\berro\\b; błąd; ошибка; エラー; 错误; 오류
"""
EXCUSE = """
    sorry; apologi; try again; (request|ray|support|incident|trace) id; reference #; your request
    contact (the|your) .{0,20}(administrator|owner|webmaster); current web request; réessayer; erneut
"""
LOADING = """
    \\W*(loading|please wait|one moment|chargement)(\\W+\\w+){0,3}\\W*
    \\W*(redirecting|you are being redirected|redirection).{0,80}
    \\W*(wird geladen|lädt|laden|cargando|carregando|caricamento|ładowanie|laddar|yükleniyor|загрузка)\\b.{0,20}
    \\W*(読み込み中|(正在)?加载中?|載入中|로딩 ?중|جار\\S* التحميل).{0,10}; \\W*{{.*}}\\W*
"""
ASKS_FOR_SCRIPTS = """
    (enabl|activ|aktiv|attiv|ativ|habilit|turn on|requir|need|nécessit|benötig|without|включ|włącz).{0,50}javascript
    javascript.{0,50}(abled|requir|needed|activ|aktiv|erforderlich|turned o|not available|schakel|有効|無効|활성)
    (启用|开启|啟用) ?javascript
"""
