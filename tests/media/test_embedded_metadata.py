"""What cameras and photo libraries write in a video, or beside it, where FFmpeg does not look."""

import io
import json
import shutil
import struct

import av
import pytest
from filming import BLUE, add_picture_stream, encode, plain, remux
from PIL import Image

import whenabouts
from whenabouts.store.captures import unindexed_capture

pytestmark = pytest.mark.usefixtures("in_berlin")

SONY = b"""<NonRealTimeMeta xmlns="urn:schemas-professionalDisc:nonRealTimeMeta:ver.2.00">
<CreationDate value="2019-07-04T14:05:32+09:00"/><VideoFrame captureFps="1p" formatFps="25p"/>
<Device manufacturer="Sony" modelName="ILME-FX3"/></NonRealTimeMeta>"""
PANASONIC = b"""<ClipMain xmlns="urn:schemas-Professional-Plug-in:Semi-Pro:ClipMetadata:v1.0">
<Access><CreationDate>2019-07-04T14:05:32+09:00</CreationDate></Access>
<Device><Manufacturer>Panasonic</Manufacturer><ModelName>DC-GH5</ModelName></Device></ClipMain>"""
XMP = b"""<x:xmpmeta xmlns:x="adobe:ns:meta/"><rdf:Description xmp:CreateDate="2026-01-01T00:00:00"
exif:DateTimeOriginal='2019-07-04T14:05:32+09:00' exif:GPSLatitude="35,40N"/></x:xmpmeta>"""
TAKEOUT = json.dumps({"creationTime": {"timestamp": "1772359200"}, "photoTakenTime": {"timestamp": "1562216732"}})
IN_TOKYO, IN_BERLIN = "2019-07-04T14:05:32+09:00", "2019-07-04T07:05:32+02:00"


def box(kind, content):
    return struct.pack(">I4s", 8 + len(content), kind) + content


def thumbnail():
    exif, content = Image.Exif(), io.BytesIO()
    exif.update({0x10F: "Canon", 0x110: "Canon EOS R6"})
    exif.get_ifd(0x8769).update({0x9003: "2019:07:04 14:05:32", 0x9011: "+09:00"})
    Image.new("RGB", (8, 8)).save(content, "JPEG", exif=exif)
    return content.getvalue()


def facts(path):
    capture, _ = unindexed_capture(path)
    return capture.start and capture.start.isoformat(), capture.camera


@pytest.mark.parametrize(
    ("added", "is_in_index", "camera"),
    [
        (box(b"meta", bytes(4) + box(b"xml ", SONY)), False, "Sony ILME-FX3"),
        (box(b"meta", bytes(4) + box(b"xml ", PANASONIC)), True, "Panasonic DC-GH5"),
        (box(b"udta", box(b"CNTH", box(b"CNDA", thumbnail()))), True, "Canon EOS R6"),
        (box(b"uuid", bytes(16) + XMP), False, None),
    ],
    ids=["Sony", "Panasonic", "Canon", "XMP"],
)
def test_a_camera_s_own_description_is_read(added, is_in_index, camera, video):
    content = video.read_bytes()
    index = content.rindex(b"moov") - 4  # it comes last
    video.write_bytes(content[:index] + box(b"moov", content[index + 8 :] + added) if is_in_index else content + added)
    assert facts(video) == (IN_TOKYO, camera)
    assert unindexed_capture(video)[0].speed == (25 if SONY in added else 1)


@pytest.mark.parametrize(
    ("name", "sidecar", "content", "start"),
    [
        ("a.mp4", "a.mp4.json", TAKEOUT.encode(), IN_BERLIN),
        ("a.MP4", "a.MP4.supplemental-metadata.json", TAKEOUT.encode(), IN_BERLIN),
        ("a(1).mp4", "a.mp4.supplemental-met(1).json", TAKEOUT.encode(), IN_BERLIN),
        ("a" * 60 + ".mp4", "a" * 46 + ".json", TAKEOUT.encode(), IN_BERLIN),
        ("a(1).mp4", "a.mp4.json", TAKEOUT.encode(), None),
        ("a.mp4", "a.json", b'["of another program"]', None),
        ("a.mp4", "a.mp4.json", TAKEOUT[:70].encode(), None),
        ("a.mp4", "a.mp4.xmp", XMP, IN_TOKYO),
        ("C0001.MP4", "C0001M01.XML", SONY, IN_TOKYO),
        ("MVI_1.mp4", "MVI_1.THM", thumbnail(), IN_TOKYO),
        ("MOV001.MOD", "MOV001.MOI", struct.pack(">2s4xH4BH", b"V6", 2019, 7, 4, 7, 5, 32000), IN_BERLIN),
    ],
    ids=range(11),
)
def test_a_sidecar_dates_its_own_video(name, sidecar, content, start, video):
    (video.parent / sidecar).write_bytes(content)
    assert facts(video.rename(video.with_name(name)))[0] == start


def test_a_sidecar_counts_from_when_it_comes_and_while_its_drive_is_away(base, tmp_path, run):
    (folder := tmp_path / "drive" / "photos").mkdir(parents=True)
    remux(base, folder / "a.mp4", metadata={"creation_time": "2026-03-01T10:00:00Z"})
    assert not whenabouts.find("a red screen", folder, until="2019")
    (folder / "a.mp4.json").write_text(TAKEOUT)
    found = run("find", "a red screen", folder, "--until", "2019", "--json")
    conflict = "the metadata says 2026-03-01 11:00:00"
    assert [(row["recorded_from"], row["time_conflict"]) for row in found.rows] == [("sidecar", conflict)]
    assert conflict in found.err and conflict in run("find", "a red screen", folder, "--since", "2026").err
    shutil.rmtree(folder.parent)
    assert run("status", "--json").rows[0]["recorded_at"] == IN_BERLIN


def test_an_avchd_camcorder_s_stream_has_the_time_and_the_make(tmp_path):
    # Its zone, its date, its time and its maker's number follow the identifier and "MDPM".
    block = bytes.fromhex("17ee8c60f84d11d98cd60800200c9a66 4d44504d 03 1812201907 1904140532 e010113000")
    with av.open(str(tmp_path / "00001.MTS"), "w", format="mpegts") as container:
        stream = add_picture_stream(container, (320, 240), options={"g": "12", "bf": "0", "tune": "zerolatency"})
        for number in range(36):
            frame = av.VideoFrame.from_ndarray(plain(BLUE), "rgb24")
            frame.pts = number
            for packet in stream.encode(frame):
                message = b"\0\0\1\6\5" + bytes([len(block)]) + block + b"\x80"
                marked = av.Packet(bytes(packet).replace(b"\0\0\1\x65", message + b"\0\0\1\x65", 1))
                marked.stream, marked.time_base, marked.pts, marked.dts = stream, packet.time_base, number, number
                container.mux(marked)
    assert facts(tmp_path / "00001.MTS") == (IN_TOKYO, "Canon")


def test_a_dv_tape_has_the_time(tmp_path):
    with av.open(str(tmp_path / "tape.dv"), "w") as container:
        container.metadata["creation_time"] = "2004-07-04T14:05:32Z"  # FFmpeg writes this clock into each frame
        stream = add_picture_stream(container, (720, 576), "dvvideo", 25, options={"threads": "1"})
        for number in range(3):
            encode(container, stream, number, plain(BLUE, (720, 576)), 25)
        container.mux(stream.encode())
    assert facts(tmp_path / "tape.dv")[0] == "2004-07-04T14:05:32+02:00"
