"""Writes src/whenabouts/data/word_senses.toml from WordNet 3.0: the words for what an owner asks about.

python scripts/make_word_senses.py [/usr/share/wordnet]
"""

import sys
from collections.abc import Iterator
from pathlib import Path

from make_word_classes import TABLE, lines_of, word_classes, write_table

# A class is the words of these senses, and of the narrower or the similar ones. With "=", it is of that sense alone.
# A word counts only if the sense is among its first few. A sense is named by a word and its number.
NOUNS = {
    "anyone": "=person.1 =visitor.1 =guest.1 =guest.3 =caller.1 =consumer.1 =customer.1 =client.2 =buyer.1"
    " =shopper.1 =patron.1 =pedestrian.1 =passerby.1"
    " =people.1 =folk.1 =homo.2 =adult.1 =resident.1 =attendant.2 =patient.1 =bystander.1",
    "man": "=man.1 =bloke.1 =guy.1 =gentleman.1 =male.2",
    "woman": "=woman.1 =lady.1 =female.2",
    "child": "=child.1 =toddler.1 =juvenile.1",
    "identity": "relative.1 friend.1 =stranger.1 intruder.1 wrongdoer.1 =neighbor.1 =employee.1 owner.1 =tenant.1"
    " =acquaintance.3 =lover.1 =boyfriend.1 =girlfriend.2 =staff.1 =family.1 =foreman.1 =boss.2 =colleague.1"
    " =mum.2 =roommate.1 =suspect.1 =foreigner.2",
    "animal": "animal.1",
    "person": "person.1",
}
VERBS = {
    "arriving": "=arrive.1 =enter.1 =appear.2 =appear.5 =return.1 =intrude.1 =roll_up.3 =check_in.1",
    "leaving": "=leave.1 =depart.3 =set_off.2 =take_off.1 =exit.1 =disappear.1"
    " =escape.1 =flee.1 =clock_out.1 =check_out.2",
    "staying": "=stay.2 =stay.3 =visit.3 =drop_by.1 =attend.1 =hang_out.1 =remain.2",
    "loitering": "=loiter.1 =linger.3",
    "travelling": "travel.1 enter.1 leave.1 arrive.1 pop.3",
}
ADJECTIVES = {
    "unusual": "strange.1 unusual.1 =abnormal.1 =unexpected.1 =extraordinary.1 =noteworthy.1 =noteworthy.2"
    " =interesting.1 =anomalous.1 =atypical.1 =irregular.1 =uncommon.1",
    "judgement": "=suspicious.2 =dodgy.1"
    " =shady.1 familiar.1 unfamiliar.1 unauthorized.1 =dangerous.1 =important.1 illegal.1"
    " =dishonest.1 =unknown.1 =known.1 =unwelcome.1 =uninvited.1 =unwanted.1 =sinister.1 =creepy.2 =furtive.1"
    " =drunk.1 =worrying.1 =wrong.1 =bad.1 =sketchy.1 =guilty.1 =unidentified.1",
}
FIRST_SENSES = {"noun": 1, "verb": 4, "adj": 2}


def classes_of(folder: Path, part: str, seeds: dict[str, str]) -> Iterator[tuple[str, set[str]]]:
    synsets = {line[:8]: line.partition(" | ")[0].split() for line in lines_of(folder / f"data.{part}")}
    senses = {one[0]: one[-int(one[2]) :] for one in map(str.split, lines_of(folder / f"index.{part}"))}

    def below(synset: str) -> set[str]:
        fields = synsets[synset]
        narrower = (below(fields[at + 1]) for at, one in enumerate(fields) if one == "~")
        return {synset, *(fields[at + 1] for at, one in enumerate(fields) if one == "&")}.union(*narrower)

    def counted(word: str) -> set[str]:
        own = [one for one in senses[word] if word in (name.partition("(")[0] for name in synsets[one])]  # no names
        return set(own[: FIRST_SENSES[part]])

    for name, roots in seeds.items():
        wanted, words = set(), set()
        for root in roots.split():
            word, number = root.removeprefix("=").split(".")
            synset = senses[word][int(number) - 1]
            wanted |= {synset} if root.startswith("=") else below(synset)
            words.add(word)
        found = {word for word in senses if (word.isalpha() or part == "verb") and counted(word) & wanted}
        yield name, {word for word in words | found if len(word) > 1}


def main(folder: Path) -> None:
    parts = {"noun": NOUNS, "verb": VERBS, "adj": ADJECTIVES}
    classes = {name: words for part, seeds in parts.items() for name, words in classes_of(folder, part, seeds)}
    classes["travelling"] = {word for word in classes["travelling"] if word.isalpha()}
    common = word_classes(folder)["being"]
    classes |= {name: classes[name] & common for name in ("animal", "person")}
    write_table(TABLE.with_name("word_senses.toml"), classes, folder, Path(__file__).name)


if __name__ == "__main__":
    main(Path(sys.argv[1] if sys.argv[1:] else "/usr/share/wordnet"))
