"""How much speech is transcribed, in several languages and where words repeat: eSpeak's voices, with noise.

python benchmarks/run.py languages FOLDER [WHISPER]

It needs ffmpeg and espeak-ng. The sentences are model-written.
"""

import sys
import wave
from pathlib import Path
from statistics import fmean

import numpy as np
from rapidfuzz.distance import Levenshtein
from support.common import run
from support.results import table
from support.voices import RATE, write_video

import whenabouts
from whenabouts import Span
from whenabouts.core.languages import language_name
from whenabouts.query.words import split_words

BIRTHDAY = ["Happy birthday to you."] * 2 + ["Happy birthday, dear Anna.", "Happy birthday to you."]
SENTENCES = {
    "en": BIRTHDAY * 2,
    "de": """Der Zug fährt um acht Uhr vom Hauptbahnhof ab. Meine Schwester arbeitet in einem Krankenhaus. Im Winter
    wird es sehr früh dunkel. Wir haben gestern einen neuen Tisch gekauft. Die Kinder spielen im Garten.""".split(". "),
    "es": """El tren sale de la estación a las ocho. Mi hermana trabaja en un hospital. En invierno oscurece muy
    temprano. Ayer compramos una mesa nueva. Los niños juegan en el jardín.""".split(". "),
    "el": """Το τρένο φεύγει από τον σταθμό στις οκτώ. Η αδελφή μου δουλεύει σε ένα νοσοκομείο. Τον χειμώνα νυχτώνει
    πολύ νωρίς. Χθες αγοράσαμε ένα καινούργιο τραπέζι. Τα παιδιά παίζουν στον κήπο. Αύριο θα πάμε στη θάλασσα με τους
    φίλους μας. Ο πατέρας μου διαβάζει εφημερίδα κάθε πρωί. Το μουσείο είναι κλειστό τη Δευτέρα.""".split(". "),  # noqa: RUF001
    "hi": """रेलगाड़ी आठ बजे स्टेशन से निकलती है. मेरी बहन एक अस्पताल में काम करती है. सर्दियों में बहुत जल्दी अंधेरा हो जाता है.
    कल हमने एक नई मेज़ खरीदी. बच्चे बगीचे में खेल रहे हैं. मेरे पिता हर सुबह अखबार पढ़ते हैं.""".replace("\n", "").split(". "),
}


def record(language: str, path: Path) -> list[Span]:
    sound, spans, part = np.zeros(RATE // 2), [], path.with_suffix(".part.wav")
    for sentence in SENTENCES[language]:
        run("espeak-ng", "-v", language, "-s", 150, "-w", part, " ".join(sentence.split()))
        with wave.open(str(part)) as file:
            samples = np.frombuffer(file.readframes(file.getnframes()), np.int16)
        spans.append(Span(len(sound) / RATE, (len(sound) + len(samples)) / RATE))
        sound = np.concatenate([sound, samples])
    write_video(path, sound)
    return spans


def main(folder: Path, whisper: str | None = None) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    with table("languages", "Speech", "Sentences", "With words in the transcript, %", "Wrong letters, %") as row:
        for language, sentences in SENTENCES.items():
            spans = record(language, video := folder / f"{language}.mp4")
            lines = whenabouts.transcript(
                video, speech=whenabouts.Speech(whisper, language), index_dir=folder / "index"
            )
            print([line.text for line in lines], file=sys.stderr)
            kept = fmean(sum(line.span.overlap(span) for line in lines) > span.length / 3 for span in spans)
            said, heard = ("".join(split_words(" ".join(texts))) for texts in (sentences, [one.text for one in lines]))
            title = '"Happy Birthday", twice' if language == "en" else language_name(language)
            row(title, len(spans), 100 * kept, 100 * Levenshtein.distance(said, heard) / len(said))


if __name__ == "__main__":
    main(Path(sys.argv[1]), *sys.argv[2:])
