"""What a site's name says about a page on it: its subject, nothing at all, or that it is not work."""

import re

from streams.rules.likeness.words import plain_words, stem, stems

HOSTS = frozenset(
    """
    acm amazon apache apple archive arxiv askubuntu atlassian baeldung baidu bing bitbucket blogspot bsky chatgpt claude
    cloudflare codepen codesandbox confluence coursera cppreference crates csdn devdocs digitalocean discord dropbox
    duckduckgo dzone figma freecodecamp geeksforgeeks gitbook github gitlab gnu godoc google habr hackernews hackernoon
    hashicorp hashnode ibm ieee ietf infoq jetbrains kagi kaggle leetcode linkedin logrocket lobste mastodon maven mdn
    medium microsoft mozilla mvnrepository netlify notion npm npmjs nuget oracle packagist perplexity pypi qiita quora
    readthedocs realpython reddit rubygems serverfault slack slideshare smashingmagazine sourceforge stackexchange
    stackoverflow substack superuser tutorialspoint twitter udemy vercel vimeo w3 w3schools wikipedia wordpress yahoo
    ycombinator youtu youtube zhihu
    """.split()
)
"""These carry pages on every subject: reading something on GitHub is not reading about GitHub."""

_LEISURE_SITES = frozenset(
    """
    accuweather airbnb aliexpress asos bankrate bbc bestbuy bloomberg booking buzzfeed cnn costco craigslist deliveroo
    disneyplus doordash ebay epicurious espn etsy expedia facebook fandom foxnews glassdoor goodreads healthline
    homedepot hulu ign ikea imdb indeed instagram kayak letterboxd mayoclinic mlb nba nerdwallet netflix nfl nhs nike
    nytimes pinterest reuters rightmove rottentomatoes ryanair seriouseats skyscanner spotify steampowered strava
    theguardian ticketmaster tiktok tripadvisor twitch ubereats walmart washingtonpost webmd wikihow wsj yelp zalando
    zillow
    """.split()
)
_LEISURE_NAMES = re.compile(r"recipe|food|cooking|(?<!pas)(?<!tran)sport|travel|hotel|garden|fitness|lyrics|movie")
_PRIVATE = ("amazon.", "calendar.", "mail.", "maps.", "music.", "outlook.", "shop.", "store.", "weather.")
_TECHNICAL = frozenset(
    "api apis dev developer developers devcenter doc docs engineering sdk guides pkg io rs sh js".split()
)
_SECOND_LEVELS = frozenset(("co", "com", "org", "ac", "gov", "net"))
_AFFIXES = re.compile(r"^(?:get|use|try|lib)(?=.{4})|(?<=..)(?:js|css|lang|project|hq|app|docs|db|q)$")

LEISURE = stems(
    """
    airline aquarium baseball cricket cuisine gardening golf guitar hiking hockey knitting olympics piano pizza puppy
    skincare sneakers zoo apartment bake baking basketball birthday brunch cake celebrity championship chocolate cinema cocktail concert cook
    dinner football holiday horoscope hotel league lunch lyrics marathon mortgage playoffs recipe restaurant salad soccer
    sourdough tennis vacation wedding workout
    """
)


def site_names(source: str | None) -> list[str]:
    """`docs.celeryq.dev` gives celeryq and celery, `aws.amazon.com` gives aws, and `Stack Overflow` nothing."""
    labels = _labels(source)
    names = [label for label in labels if label not in HOSTS and label not in _TECHNICAL and len(label) > 1]
    return [*names, *(_AFFIXES.sub("", name) for name in names)]


def is_technical(source: str | None) -> bool:
    return not _TECHNICAL.isdisjoint(plain_words(source or ""))


def is_leisure(source: str | None) -> bool:
    named = any(label in _LEISURE_SITES or _LEISURE_NAMES.search(label) for label in _labels(source))
    host = (source or "").strip().lower().removeprefix("www.")
    return (named or host.startswith(_PRIVATE)) and not is_technical(source)


def leisure_words(topic: str) -> bool:
    return not LEISURE.isdisjoint(map(stem, plain_words(topic)))


def _labels(source: str | None) -> list[str]:
    host = (source or "").strip().lower().rpartition("://")[2].partition("/")[0]
    if "." not in host or " " in host:
        found = plain_words(host)
        return [] if "".join(found) in HOSTS else [*found, *(["".join(found)] if len(found) > 1 else [])]
    labels = host.removeprefix("www.").split(".")[:-1]
    labels = labels[:-1] if len(labels) > 1 and labels[-1] in _SECOND_LEVELS else labels
    return [word for label in labels for word in plain_words(label)]
