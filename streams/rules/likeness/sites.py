"""What a site's name says about a page on it: its subject, nothing at all, or that it is not work."""

import re

from streams.rules.likeness.words import plain_words, stem, stems, word_set

_FOR_PROGRAMMERS = word_set(
    """
    askubuntu baeldung bitbucket codepen codesandbox cppreference crates csdn devdocs digitalocean dzone freecodecamp
    geeksforgeeks github gitlab godoc habr hackernoon hashnode ietf infoq leetcode logrocket lobste maven mdn mozilla
    mvnrepository npm npmjs nuget packagist pypi qiita readthedocs realpython rubygems serverfault smashingmagazine
    sourceforge stackoverflow superuser tutorialspoint w3 w3schools
    """
)
HOSTS = _FOR_PROGRAMMERS | word_set(
    """
    acm amazon apache apple archive arxiv atlassian baidu bing blogspot bsky chatgpt claude cloudflare confluence
    coursera discord dropbox duckduckgo figma gitbook gnu google hackernews hashicorp ibm ieee jetbrains kagi kaggle
    linkedin mastodon medium microsoft netlify notion oracle perplexity quora reddit slack slideshare stackexchange
    substack twitter udemy vercel vimeo wikipedia wordpress yahoo ycombinator youtu youtube zhihu
    """
)
"""These carry pages on every subject: reading something on GitHub is not reading about GitHub."""

_LEISURE_SITES = word_set(
    """
    accuweather airbnb aliexpress asos bankrate bbc bestbuy bloomberg booking buzzfeed cnn costco craigslist deliveroo
    disneyplus doordash ebay epicurious espn etsy expedia facebook fandom foxnews glassdoor goodreads healthline
    homedepot hulu ign ikea imdb indeed instagram kayak letterboxd mayoclinic mlb nba nerdwallet netflix nfl nhs nike
    nytimes pinterest reuters rightmove rottentomatoes ryanair seriouseats skyscanner spotify steampowered strava
    theguardian ticketmaster tiktok tripadvisor twitch ubereats walmart washingtonpost webmd wikihow wsj yelp zalando
    zillow
    """
)
_LEISURE_NAMES = re.compile(r"recipe|food|cooking|(?<!pas)(?<!tran)sport|travel|hotel|garden|fitness|lyrics|movie")
_PRIVATE = ("amazon.", "calendar.", "mail.", "maps.", "music.", "outlook.", "shop.", "store.", "weather.")
_TECHNICAL = word_set("api apis dev developer developers devcenter doc docs engineering sdk guides pkg io rs sh js")
_SECOND_LEVELS = word_set("ac co com gov net org")
_AFFIXES = re.compile(r"^(?:get|use|try|lib)(?=.{4})|(?<=..)(?:js|css|lang|project|hq|app|docs|db)$")

_PASTIMES = stems(
    """
    baseball basketball cinema cricket football gardening holiday hotel lyrics recipe restaurant soccer tennis vacation
    """
)


def site_names(source: str | None) -> list[str]:
    """`docs.djangoproject.com` gives djangoproject and django, `aws.amazon.com` aws, and `Stack Overflow` nothing."""
    labels = _labels(source)
    names = [label for label in labels if label not in HOSTS and label not in _TECHNICAL and len(label) > 1]
    return [*names, *(_AFFIXES.sub("", name) for name in names)]


def is_technical(source: str | None) -> bool:
    found = plain_words(source or "")
    return not (_TECHNICAL.isdisjoint(found) and _FOR_PROGRAMMERS.isdisjoint([*found, "".join(found)]))


def is_leisure(source: str | None) -> bool:
    named = any(label in _LEISURE_SITES or _LEISURE_NAMES.search(label) for label in _labels(source))
    host = (source or "").strip().lower().removeprefix("www.")
    return (named or host.startswith(_PRIVATE)) and not is_technical(source)


def leisure_words(topic: str) -> bool:
    return not _PASTIMES.isdisjoint(map(stem, plain_words(topic)))


def _labels(source: str | None) -> list[str]:
    host = (source or "").strip().lower().rpartition("://")[2].partition("/")[0]
    if "." not in host or " " in host:
        found = plain_words(host)
        return [] if "".join(found) in HOSTS else [*found, *(["".join(found)] if len(found) > 1 else [])]
    labels = host.removeprefix("www.").split(".")[:-1]
    labels = labels[:-1] if len(labels) > 1 and labels[-1] in _SECOND_LEVELS else labels
    return [word for label in labels for word in plain_words(label)]
