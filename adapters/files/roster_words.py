"""What rosters call their columns, and how they say that somebody has no team."""

import re
import unicodedata
from enum import StrEnum

from adapters.files.tables import heading


class Kind(StrEnum):
    NAME = "name"
    FIRST = "first name"
    LAST = "last name"
    MEMBERS = "members"
    """One name or several."""
    EMAIL = "email"
    TEAM = "team"
    GROUPS = "groups"
    """Moodle's: all of somebody's groups, with commas between them."""
    GROUPING = "grouping"
    SECTION = "section"
    CANVAS = "canvas"
    NUMBER = "number"
    LOGIN = "login"
    IDENTIFIER = "identifier"
    GITHUB = "github"


def plain(text: str) -> str:
    """The same for words that differ only in case, accents, spacing or punctuation."""
    letters = (each for each in unicodedata.normalize("NFKD", text[:200]) if not unicodedata.combining(each))
    return heading("".join(letters)).replace(" ", "")


def team_key(name: str) -> str:
    """The same for Team 1, team1 and TEAM 1, but not for C++ and C#."""
    return "".join(unicodedata.normalize("NFKC", name).casefold().split()).rstrip(".")


def _words(listed: str) -> list[str]:
    return [plain(word) for word in listed.split(",")]


# Where a sheet has two columns of one kind, the one that is listed first is read.
_HEADINGS = {
    Kind.NAME: "full name, name, display name, sortable name, student, member, team member, group member, person, "
    "participant, learner, last name first name, first name last name, first name surname, first and last name, "
    "name and surname, vollständiger name, nom complet, nom, étudiant, nombre completo, nombre y apellidos, nombre, "
    "estudiante, alumno, nome completo, nome, aluno, naam, namn, navn, nimi, imię i nazwisko, фио, 氏名, "
    "名前, 姓名, 이름",
    Kind.FIRST: "first name, first names, given name, given names, forename, forenames, first, fname, preferred name, "
    "vorname, prénom, nombres, primeiro nome, voornaam, förnamn, fornavn, etunimi, imię, křestní jméno, имя, "
    "名, 名字",
    Kind.LAST: "last name, surname, family name, last, lname, nachname, familienname, nom de famille, apellidos, "
    "apellido, sobrenome, apelido, cognome, achternaam, efternamn, efternavn, etternavn, sukunimi, nazwisko, příjmení, "
    "фамилия, 姓, 姓氏, 성",
    Kind.MEMBERS: "members, team members, group members, member names, students, names, mitglieder, membres, miembros, "
    "integrantes",
    Kind.EMAIL: "email, email address, emails, mail, mail address, email id, e-mail-adresse, adresse de courriel, "
    "courriel, adresse e-mail, adresse mail, dirección de correo, correo electrónico, correo, endereço de email, "
    "indirizzo email, e-mailadres, e-postadress, e-postadresse, e-post, sähköpostiosoite, adres e-mail, "
    "адрес электронной почты, メールアドレス, 电子邮件地址, 電子郵件, 邮箱, 이메일 주소",
    Kind.TEAM: "team, group, teams, pair, squad, gruppe, gruppenname, groupe, équipe, binôme, grupo, equipo, equipe, "
    "gruppo, squadra, groep, grupp, ryhmä, grupa, zespół, skupina, группа, команда, グループ, チーム, 小组, "
    "群組, 그룹, 팀",
    Kind.GROUPS: "groups, gruppen, groupes, grupos, gruppi, groepen, grupper, ryhmät, grupy, skupiny, группы",
    Kind.GROUPING: "grouping, grouping name, group set, group category, gruppierung, groupement, agrupamiento, "
    "agrupamento, raggruppamento, groepering, gruppering, ryhmittely, grupa nadrzędna, seskupení, поток, "
    "グルーピング, 大组, 分群",
    Kind.SECTION: "section, lab, lab section, tutorial, class",
    Kind.CANVAS: "canvas_user_id",
    # A bare "ID" is left out: it often just numbers the rows, and shifts when one is deleted.
    Kind.NUMBER: "student id, student number, student no, id number, sis user id, sis id, matriculation number, "
    "matrikelnummer, id-nummer, numéro étudiant, número de id, matrícula, matricola, studentnummer, 学号, 学籍番号",
    Kind.LOGIN: "login_id, sis login id, login, username, netid, anmeldename, nom d'utilisateur, nombre de usuario",
    Kind.IDENTIFIER: "identifier, roster_identifier",
    Kind.GITHUB: "github_id",
}
_KINDS = {word: (kind, rank) for kind, listed in _HEADINGS.items() for rank, word in enumerate(_words(listed))}
_WHOSE = re.compile(r"^(students?|members?|your|user|university|uni|school|college|campus|institutional|primary)")
_TEAM = re.compile(r"(\w+ ){0,2}(team|group) ?(name|number|no|nr|num|id|code|letter|assignment|allocation)?")
_TEAM_OF = re.compile(r"(team|group) (for|in) .+")
_NOTHING = frozenset(_words(", n/a, none, null, nan, tba, tbc, tbd, unknown"))
_NO_TEAM = _NOTHING | frozenset(
    _words(
        "no group, no groups, not in a group, no team, unassigned, not assigned, ungrouped, keine gruppe, "
        "keine gruppen, nicht in einer gruppe, ohne gruppe, aucun groupe, pas de groupe, sans groupe, "
        "sin grupo, sin grupos, no hay grupo, no hay grupos, ningún grupo, no está en un grupo, "
        "nenhum grupo, sem grupo, sem grupos, nessun gruppo, senza gruppo, geen groep, geen groepen, "
        "ingen grupp, inga grupper, ingen gruppe, ingen grupper, ei ryhmää, ei ryhmiä, brak grupy, "
        "brak grup, bez grupy, žádná skupina, bez skupiny, нет группы, нет групп, без группы, グループなし, "
        "グループ外, 没有小组, 无小组, 沒有群組, 그룹 없음"
    )
)
_TOTALS = frozenset(_words("total, totals, grand total, total students, count, summe, gesamt, totale, totaal, итого"))


def kind_of(title: str) -> tuple[Kind, int] | None:
    """With its rank among the headings of that kind."""
    bare = re.sub(r"\([^()]{3,}\)", "", title[:200])
    for word in (plain(title), plain(bare), _WHOSE.sub("", plain(bare))):
        if word in _KINDS:
            return _KINDS[word]
    words = heading(bare)
    if team := _TEAM.fullmatch(words):
        return Kind.TEAM, 0 if team[3] in (None, "name") else 100
    return (Kind.TEAM, 0) if _TEAM_OF.fullmatch(words) else None


def is_nothing(cell: str) -> bool:
    """Empty, or a dash or a word that stands for that."""
    return plain(cell) in _NOTHING and not _has_picture(cell)


def is_no_team(cell: str) -> bool:
    return plain(cell) in _NO_TEAM and not _has_picture(cell)


def is_total(name: str) -> bool:
    """As in a sheet's last row, perhaps with the number after it."""
    return plain(name).rstrip("0123456789") in _TOTALS


def _has_picture(cell: str) -> bool:
    return any(unicodedata.category(each) == "So" for each in cell)
