"""The vocabulary of task titles: what says nothing, what says little, and what is short for what."""

import re

from streams.rules.likeness.words import plain_words, stems

FILLER = stems(
    """
    add adjust annoying anything app asap bad better bit break broke broken bug bugfix change check chore clean cleanup
    code codebase complete continue correct couple crash current deal debt debug defect earlier enhance error everything
    fail failure feat feature final finish fix fixup follow followup found general get go good handle hotfix implement
    improve incorrect investigate issue kind last later latest leftover little logic look lot major make mention mess
    minor misc miscellaneous mistake modify need new next nit nothing odd old ongoing outstanding part pending piece
    please polish possible pr previous problem progress proper quick recent refactor regression remain remove resolve
    rework right see seem simple small solve somehow something somewhere strange stuff take task tbd tech technical temp
    test thing ticket tidy tmp today todo tomorrow trivial try tweak untitled update urgent use various want way weird
    whatever wip work wrong yesterday
    """
)
"""A task with no other word names no subject."""

FILLER_PHRASES = re.compile(
    r"^address(ing)?\b(?! (book|form|field))|\breported\b|\bsort out\b|\b(pr|code|review|reviewer)( review)? "
    r"(comments?|feedback|notes|review)\b|(?<=^address )(the )?(comments|feedback)\b",
    re.IGNORECASE,
)
"""Elsewhere an address, a report or a comment is a subject."""

SYMPTOMS = stems("bug cause cve due error exception fail failure fix issue occur problem throw thrown work")
"""Left out of what the model reads: it finds any two reports of a failure alike."""

_ELSEWHERE = """
    ajouter corriger supprimer erreur probleme mise jour creer anadir agregar corregir arreglar
    eliminar actualizar crear implementar problema adicionar corrigir atualizar criar erro
    aggiungere aggiungi correggere correggi errore rimuovere hinzufugen beheben fehler entfernen
    aktualisieren erstellen implementieren toevoegen verwijderen dodac dodaj naprawic napraw
    blad ekle duzelt tambah tambahkan perbaiki добавить исправить удалить обновить сделать
    создать реализовать ошибка ошибку ошибки проблема проблему додати виправити помилку
    修复 添加 增加 删除 更新 实现 问题 错误 功能 支持 优化
    修正 追加 削除 実装 する 機能 問題 対応 エラー 수정 추가 삭제 구현 오류 기능 문제
"""

FOREIGN_FUNCTION_WORDS = frozenset(
    plain_words(
        """
        al als apres auf aus avec bei beim con dans das de dei del della dem den der des di die dla du een ein eine el
        em en et fur het il im la las le les los mit na nach nao nel nicht para pas por pour que sur um una und une
        untuk van von voor yang zu zum zur в во для из и к на не по при с
        """  # noqa: RUF001
    )
)
FOREIGN = frozenset(plain_words(_ELSEWHERE)) | FOREIGN_FUNCTION_WORDS
"""Words that give away a title in another language, even one typed without accents."""

COMMON = (
    FILLER
    | stems(" ".join(plain_words(_ELSEWHERE)))
    | stems(
        """
        able address allow appear application argument attempt available base build bump button call case cause certain
        class click close com create cve data default delete dependency dialog different disable display due empty
        enable ensure entry exception exist expect field file find first function give happen id illegal include info
        information internal invalid item java javascript keep lang large lead let line list load long longer main
        message method miss mitigate mode multiple name null number object occur open operation option org page pointer
        prevent produce project provide put python raise report request require result return run select service set
        show side single source start state support system text throw thrown time type unable unexpected upgrade user
        util valid value version view vulnerability warning window write api docs documentation readme
        """
    )
)
"""So frequent in any tracker that sharing one is little evidence."""

SPELLED_OUT = {
    "npe": "null pointer exception",
    "npes": "null pointer exception",
    "nre": "null reference exception",
    "aioobe": "array index out of bounds exception",
    "aioob": "array index out of bounds exception",
    "sioobe": "string index out of bounds exception",
    "ioobe": "index out of bounds exception",
    "ioob": "index out of bounds exception",
    "cce": "class cast exception",
    "cnfe": "class not found exception",
    "ncdfe": "no class def found error",
    "cme": "concurrent modification exception",
    "iae": "illegal argument exception",
    "ise": "illegal state exception",
    "oom": "out of memory",
    "oome": "out of memory error",
    "segfault": "segmentation fault",
    "a11y": "accessibility",
    "i18n": "internationalization",
    "l10n": "localization",
    "k8s": "kubernetes",
    "2fa": "two factor authentication",
    "mfa": "multi factor authentication",
    "sso": "single sign on",
    "db": "database",
    "js": "javascript",
    "docs": "documentation",
    "config": "configuration",
    "perf": "performance",
    "deps": "dependencies",
    "repo": "repository",
    "env": "environment",
}
"""Each replaces its short form in a task. Research has `code_words.GLOSSARY`, which adds to it instead."""
