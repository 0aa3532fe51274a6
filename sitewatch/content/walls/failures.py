"""What error pages and "not found" pages say."""

# ruff: noqa: E501

from sitewatch.content.walls.wording import Wording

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
    (this|the) domain( name)? (is|may be|has) (for sale|parked|expired); buy this domain; diese domain (steht zum verkauf|kaufen)
    (please|try) (refresh|reload)(ing)?( (the|this) page)?( and try| in a| later| shortly); aufbau einer datenbankverbindung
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
    erreur; fehler; \\b(errore?|erro|fout|fel|fejl|feil|virhe|chyba|hiba|hata|eroare|kesalahan|lỗi)\\b; błąd
    ошибка; помилка; грешка; σφάλμα; エラー; 错误; 錯誤; 오류; خطأ; خطا; שגיאה; ข้อผิดพลาด; त्रुटि
"""
EXCUSE = """
    sorry; apologi; try again; (request|ray|support|incident|trace) id; reference #; your request
    contact (the|your) .{0,20}(administrator|owner|webmaster); current web request; réessayer; erneut
"""


# On a page without menus: a whole headline, and part of a sentence.
OUT_OF_SERVICE = """
    ([45]\\d\\d )?(this |the )?(web ?)?(site|page|app|application|account|domain|deployment|store)( is| has| was)?( been)?( currently| temporarily)? (blocked|not available|unavailable|expired|stopped|paused|disabled|down|private|offline)
    service temporarily down; ([45]\\d\\d )?(\\w+ )?(limit|quota) (is )?(exceeded|reached); \\w+(error|exception) at\\b.*
    default web ?site page; test page for the .* server.*
"""
TO_THE_OWNER = """
    if you('re| are) the (site |website )?(owner|administrator|webmaster); contact your (hosting provider|web ?host)
"""
