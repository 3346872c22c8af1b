"""Words in code and documentation that do not, or do not by themselves, say what it is about."""

from streams.rules.likeness.words import stems

LANGUAGES = stems(
    """
    bash c cc clojure cpp cs csharp css cxx dart dotnet ecmascript elixir erlang go golang h haskell hpp html java
    javascript js json jsx kotlin kt lua md mjs mts net node nodejs perl php py python rb rs ruby rust scala sh shell
    std swift ts tsx typescript xml yaml yml zig
    """
)

GENERIC = LANGUAGES | stems(
    """
    abstract add advanced api app application apply article base basic beginner best bin build call check cheatsheet
    class cli client cmd code com common component config configuration configure const constant controller core course
    create custom data def default define delete demo dev difference dist do doc documentation does easy entry error
    example execute explain explained ext faq file find fix func function general get getting guide handle handler
    helper home impl implement implementation include index info init initialize install interface internal intro
    introduction io issue item learn lib library list load main make manage manager manual method misc mod model module
    new object official open option org overview package page pkg practice private problem process program project
    public quickstart read readme reference remove run sample save script sdk self server service set setting setup
    shared simple source spec src start started state support system temp test tip tool tutorial type understand update
    usage use used user using util utility value version view way web work wrapper write
    """
)
"""Any file may be called this, and any page may say it."""

ORDINARY = stems(
    """
    access account action active activity adapter address admin agent alert align allow analysis anchor answer archive
    area argument array asset async attribute audit author auto back backend background badge balance band bank bar
    batch bean benchmark bind bit block board body book boot border bot bottom bound box branch break bridge broker
    browser bubble bucket buffer builder bundle bus button byte calendar callback camera cancel canvas capture card cart
    case cast catalog category cell center chain change channel character chart chat child chip chunk circle claim clean
    clear click clip clock clone close cloud cluster collection color column command comment commit compare compile
    compose condition connect connection console consumer contact container content context contract control convert
    cookie copy count counter cover crate current cursor customer cycle daemon dashboard database date day deal deck
    decorator delta depend deploy design desktop detail detect device dialog dictionary digest directory disk dispatch
    display distance document domain draft draw drive driver drop dump dynamic edge edit editor effect element embed
    empty enable end engine entity enum environment event exception exchange exit expand export express extension
    extract factory fast feature feed fetch field fill filter first fixture flag flat float flow flush focus folder font
    forecast fork form format forward frame free front frontend full game garbage gate gateway gem generate generator
    generic global graph grid group guard hash head header health heap help high history hook host hour icon id image
    import input insert instance integration inventory job join kernel key keyboard label lambda language large last
    latest launch layer layout lead leaf level life light limit line link listen live local location lock log login loop
    low machine macro mail map mark market mask master match math matrix media member memory menu merge mesh message
    meta metric middleware migrate migration mirror mobile mock mode monitor month motion mount mouse move name native
    navigate network news next note notification number offset operator order output owner pack panel parent parse
    parser part pass patch path pattern pay peer performance permission picture pipe pipeline pivot place plan platform
    play player plugin pod point pointer policy poll pool port position post power press price print priority producer
    product profile promise property protocol provider proxy publish pull push put query question queue random range
    rank rate reader real receive record reduce reducer refresh region register registry release remote render replace
    reply report repository request reset resolve resource response rest result return review role roll room root route
    router row rule runner runtime safe scale scan scene schedule schema scope score screen search season secret section
    secure security seed segment select send sequence session shadow shape share sheet shift ship shop show sign signal
    site size skill slice slide slot snapshot socket sort sound space span speed split spring stack stage standard
    static station status step stock stop storage store story strategy stream string struct structure style submit
    subscribe summary swap switch symbol sync tab table tag target task team template term terminal text theme thread
    ticket tile time timer title token top topic total trace track train transaction transfer transform transition
    transport travel tree trigger unit upload url valid validate variable vector verify video virtual visit volume wait
    wall watch weight wheel widget window word worker workflow workspace world zone
    """
)
"""Words with several senses, or in every program: a container, a window, a token. One in common proves nothing."""

GLOSSARY = {
    "2fa": "two factor authentication",
    "a11y": "accessibility",
    "acl": "access control list",
    "auth": "authentication",
    "authn": "authentication",
    "authz": "authorization",
    "cdn": "content delivery network",
    "ci": "continuous integration",
    "cors": "cross origin resource sharing",
    "cron": "scheduled jobs",
    "csp": "content security policy",
    "csrf": "cross site request forgery",
    "db": "database",
    "dlq": "dead letter queue",
    "e2e": "end to end",
    "fts": "full text search",
    "gc": "garbage collection",
    "gdpr": "personal data privacy",
    "geo": "geographic coordinates",
    "i18n": "internationalization translation",
    "jwt": "json web token",
    "k8s": "kubernetes",
    "l10n": "localization translation",
    "llm": "large language model",
    "lru": "least recently used",
    "mfa": "multi factor authentication",
    "ml": "machine learning",
    "ocr": "text recognition",
    "oidc": "openid connect",
    "otel": "opentelemetry",
    "otp": "one time password",
    "pg": "postgres",
    "postgresql": "postgres",
    "pwa": "progressive web app",
    "rag": "retrieval augmented generation",
    "rbac": "role based access control",
    "rls": "row level security",
    "seo": "search engine optimization",
    "sse": "server sent events",
    "sso": "single sign on",
    "ssr": "server side rendering",
    "stt": "speech to text",
    "tls": "ssl certificate",
    "totp": "two factor one time password",
    "tts": "text to speech",
    "tz": "timezone",
    "vat": "value added tax",
    "ws": "websocket",
    "xss": "cross site scripting",
}
"""What a short name stands for. A small model knows few of them."""
