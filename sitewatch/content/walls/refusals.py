"""What bot walls, login walls and pages that wait for their scripts say."""

# ruff: noqa: E501

from sitewatch.content.walls.wording import Wording

BOT = Wording(
    name="""
    just a moment; one moment please; (406 )?not acceptable; přístup odepřen; pääsy estetty
    attention required; one more step; pardon our interruption; robot check
    (human|bot|browser) (verification|check|detection); verification required; robot or human
    access (denied|blocked|restricted); request (blocked|rejected|denied); too many requests
    unsupported browser; browser not supported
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
    (enter|type) the characters you see; solve (the|this) (puzzle|captcha); (you are|you're) (browsing|going|clicking) too (fast|quickly)
    (this|your) (request|traffic|activity) (is|looks|seems|appears to be) automated; (site|page) requires cookies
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
    subscribe to (continue|keep) reading; before you continue( to \\S+)?; age (verification|gate); are you (over|at least) \\d\\d( .{1,20})?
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
