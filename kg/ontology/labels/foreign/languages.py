"""What the grammar must know beyond a lexicon: function words, word order and inflection."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto


class Role(Enum):
    """What a function word does."""

    ARTICLE = auto()
    OF = auto()
    BY = auto()
    OF_OR_BY = auto()  # German `von`: `by` where the action is a participle
    TO = auto()
    WHEN = auto()  # opens a circumstance
    PREPOSITION = auto()  # any other
    AND = auto()  # the first two mean `and` and `or`
    NOT = auto()
    AUXILIARY = auto()
    ADVERB = auto()


Endings = tuple[tuple[str, str], ...]
"""An ending, and what replaces it in a related word. Each is a guess until the lexicon has that word."""


def _roles(**words: str) -> dict[str, Role]:
    return {word: Role[role.strip("_").upper()] for role, text in words.items() for word in text.split()}


def _endings(text: str) -> Endings:
    return tuple((ending, other) for ending, _, other in (pair.partition(">") for pair in text.split()))


def _words(text: str) -> tuple[str, ...]:
    return tuple(text.split())


@dataclass(frozen=True, eq=False, kw_only=True)
class Language:
    """The defaults describe a language of which nothing is known, so that its labels stay whole."""

    code: str = ""
    head_first: bool = False
    """Whether a verb precedes its object, and a noun its adjectives."""
    adjectives_agree: bool = True
    """Whether an adjective shows its noun's number, so that the noun cannot change alone."""
    roles: Mapping[str, Role] = field(default_factory=dict)
    letters: str = "(?!)"
    """The pattern of spellings that are far more common in it than in the others."""
    accents: Endings = ()
    """How a letter is typed where only ASCII will do, and the letter."""
    conjugations: Endings = ()
    """From an infinitive to a form that only a verb has."""
    participle: str = "(?!)"
    """The pattern that a past participle ends with."""
    participles: Endings = ()
    """From a participle to its infinitive, where the lexicon has it as a word of its own."""
    finite: str = "."
    """The pattern that an imperative or a third person ends with."""
    action_nouns: Endings = ()
    """From a noun to its verb."""
    adjectives: Endings = ()
    """From an adjective, as it stands beside a noun, to a word that shows it to be one."""
    feminine: str = "(?!)"
    """The pattern that a noun ends with if it is sure to be feminine."""
    prefixes: tuple[str, ...] = ()
    """They make a new verb of any verb."""
    complements: tuple[str, ...] = ()
    """They are part of the verb before them: mettre *à jour*."""
    prenominals: tuple[str, ...] = ()
    """Adjectives that stand before their noun although the head comes first."""
    privatives: tuple[str, ...] = ()
    """Stems of adjectives that deny their noun."""
    opaque: tuple[str, ...] = ()
    """Nouns whose meaning has left that of their singular or their verb."""

    def looks_native(self, word: str) -> bool:
        return word in self.roles or re.search(self.letters, word) is not None

    def is_feminine(self, noun: str) -> bool:
        return re.search(self.feminine + "$", noun) is not None

    def conjunction(self, meaning: str) -> str:
        """The word for `and` or for `or`."""
        words = [word for word, role in self.roles.items() if role is Role.AND]
        return words[meaning == "or"] if words else meaning


FRENCH = Language(
    code="fr",
    head_first=True,
    roles=_roles(
        article="le la les l un une son sa ses leur leurs ce cet cette ces",
        of="de du des d",
        by="par",
        to="à a au aux vers",
        when="après apres avant pendant lors si via suite",
        preposition="avec chez contre dans en entre pour sans sous sur",
        and_="et ou",
        not_="non pas ne",
        auxiliary="est sont ont été ete",
        adverb="automatiquement définitivement déjà deja manuellement partiellement",
    ),
    letters="[èêîôûœ]|ç[aou](?!.?o)|ée?s?$|eau|eux|eur$|oir|oy|que$|ment$|ier$",
    accents=_endings("e>é e>è e>ê c>ç o>ô a>â i>î u>û"),
    conjugations=_endings("er>ez ir>irons ir>ez re>rons oir>ez"),
    participle="(?:é|i|u|is|it|ert|int)e?s?",
    participles=_endings("é>er i>ir olu>oudre u>re u>ir ert>rir mis>mettre pris>prendre"),
    action_nouns=_endings(
        "ification>ifier ication>iquer ication>ier ation>er ission>ettre éception>ecevoir ription>rire "
        "uction>uire ction>cter ution>uer ision>iser ession>imer issement>ir iement>yer ement>er age>er "
        "ature>er erture>rir eture>er oi>oyer "
        "analyse>analyser clôture>clôturer contrôle>contrôler refus>refuser rejet>rejeter"
    ),
    adjectives=_endings("al>ale ale>al el>elle elle>el if>ive ive>if ique>ique aire>aire oire>oire"),
    feminine="ion",
    prefixes=_words("re ré pré dé"),
    complements=("à jour", "a jour", "en attente", "en charge", "en compte", "en place", "en service"),
    prenominals=_words(
        "ancien ancienne autre bonne dernier dernière derniere grand grande gros mauvais mauvaise "
        "nouveau nouveaux nouvel nouvelle nouvelles petit petite premier première premiere"
    ),
    privatives=_words("faux fauss ficti futur possible potentiel présumé presume prévu prevu"),
    opaque=_words("département données entreprise frais information message travaux"),
)

SPANISH = Language(
    code="es",
    head_first=True,
    roles=_roles(
        article="el la los las un una unos unas su sus",
        of="de del",
        by="por",
        to="a al hacia",
        when="antes después despues durante mediante tras vía si",
        preposition="con contra desde en entre para según segun sin sobre",
        and_="y o e u",
        not_="no",
        auxiliary="es son está están fue ha han sido se",
        adverb="automáticamente automaticamente correctamente manualmente parcialmente ya",
    ),
    letters="[ñáíóú]|cion|miento|[ao]d[ao]s?$|[^a]ar$",
    accents=_endings("o>ó i>í a>á e>é u>ú n>ñ"),
    conjugations=_endings("ar>ando ar>aremos er>emos ir>imos ír>ímos"),
    participle="(?:ad|id|íd|ert|elt|est|it|ech|res)[oa]s?",
    participles=_endings("ado>ar ada>ar ido>ir ida>ir ido>er ida>er"),
    action_nouns=_endings(
        "ación>ar misión>mitir isión>isar epción>ibir ripción>ribir olución>olver ucción>ucir "
        "ección>eccionar ención>ender presión>primir amiento>ar imiento>ir imiento>er ío>iar cierre>cerrar "
        "cobro>cobrar entrega>entregar firma>firmar pago>pagar rechazo>rechazar registro>registrar"
    ),
    adjectives=_endings("o>amente a>amente l>lmente e>emente r>rmente"),
    feminine="(?:i[óo]n|[^m]a|d)",
    prefixes=_words("re pre des"),
    complements=("de alta", "de baja", "en espera", "en marcha"),
    prenominals=_words(
        "gran nueva nuevas nuevo nuevos otra otro primer primera segunda segundo última último"
    ),
    privatives=_words("fals fictici futur posible potencial presunt previst supuest"),
    opaque=_words("auxiliar bienes datos documentación gastos información titular"),
)

GERMAN = Language(
    code="de",
    roles=_roles(
        article="die das den dem ein eine einen einem",
        of="der des einer eines",
        of_or_by="von vom",
        by="durch",
        to="an ans",
        when="nach vor während waehrend wegen per wenn ob",
        preposition="am auf aus bei beim für fuer gegen im in ins mit ohne über ueber unter zu zum zur",
        and_="und oder",
        not_="nicht",
        auxiliary="ist sind wird werden wurde wurden worden hat haben",
        adverb="automatisch bereits endgültig erfolgreich erneut manuell teilweise",
    ),
    letters="[äöüß]|ung|auf|aus|tz|sch[lmnw]|[aeu]h[lmnr]|[eh]eit$|iert$",
    accents=_endings("ue>ü ae>ä oe>ö ss>ß"),
    conjugations=_endings("en>est en>end n>t"),
    participle="(?:ge.+(?:t|en)|^(?:be|emp|ent|er|ver|zer|über|unter|wider).+(?:t|en)|iert|be.+t)",
    action_nouns=_endings("ung>en lung>eln ung>n gabe>geben nahme>nehmen lage>legen"),
    adjectives=_endings("e> en> er> es> em>"),
    prefixes=_words("ab an auf aus ein frei gegen nach um vor weiter zu zurück"),
    privatives=_words("angeblich ehemalig falsch fehlend geplant künftig möglich mutmaßlich potenziell"),
    opaque=_words("abteilung daten kosten leistung rechnung unterlagen"),
)

DUTCH = Language(
    code="nl",
    adjectives_agree=False,
    roles=_roles(
        article="de het een",
        of="van",
        by="door",
        to="aan naar",
        when="na tijdens via wegens indien als",
        preposition="bij in met om onder op over per te tegen ter tot uit voor volgens zonder",
        and_="en of",
        not_="niet",
        auxiliary="is zijn wordt worden werd heeft hebben",
        adverb="automatisch deels definitief elektronisch handmatig opnieuw",
    ),
    letters="aa|ij|oo|uu|uit|oe[kprs]|atie$|ing(?:en)?$|eerd$",
    accents=_endings("e>ë i>ï"),
    conjugations=_endings("n>nde n>nd en>t"),
    participle="(?:ge.+(?:[dt]|en)|^(?:be|er|her|ont|ver|onder|over|vol).+(?:[dt]|en))",
    finite="[^e]",
    action_nouns=_endings("ing>en atie>eren icatie>iceren name>nemen"),
    adjectives=_endings("e>"),
    prefixes=_words("aan af bij door goed her in na om op over terug toe uit vast voor"),
    privatives=_words("geplande mogelijk ontbrekend potenti toekomstig vals vermeend vermoedelijk voormalig"),
    opaque=_words("afdeling gegevens goederen kosten rekening verzekering"),
)

UNKNOWN = Language()

# These are only recognised, so that they are not read as Spanish.
_ITALIAN = Language(code="it", letters="zion|gli|cch|zz|tt[aio]$|[aiu]t[aio]$|[aei]re$|mento$")
_PORTUGUESE = Language(code="pt", letters="[ãõ]|ç[ao]|cao$|[ln]h[aeo]|mento$|[ao]d[ao]s?$|[^a]ar$")

LANGUAGES = (FRENCH, DUTCH, SPANISH, GERMAN, _ITALIAN, _PORTUGUESE)
