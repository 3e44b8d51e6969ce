"""A reader written from esn(5) alone, which checks that page against the tools' files."""

import hashlib
import json
import struct
import sys
from pathlib import Path

import numpy as np
from pipeline import columns, dump, features_of, tool


def crc32c(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc ^= byte
        for _ in range(8):
            crc = (crc >> 1) ^ (0x82F63B78 * (crc & 1))
    return crc ^ 0xFFFFFFFF


class Bytes:
    def __init__(self, data):
        self.data, self.at = data, 0

    def raw(self, count):
        self.at += count
        assert self.at <= len(self.data)
        return self.data[self.at - count : self.at]

    def take(self, layout):
        return struct.unpack("<" + layout, self.raw(struct.calcsize("<" + layout)))

    def text(self):
        return self.raw(*self.take("I")).decode()

    def texts(self):
        return [self.text() for _ in range(*self.take("I"))]

    def column(self):
        return self.take("I")[0] and self.take("I") and self.text()

    def rest(self):
        return self.raw(len(self.data) - self.at)

    def next_type(self):
        return self.data[self.at : self.at + 4]

    def frame(self, wanted):
        start = self.at
        kind, length = self.take("4sI")
        payload = self.raw(length)
        assert kind == wanted and not any(self.raw(-(length + 4) % 8))
        assert crc32c(self.data[start : self.at]) == self.take("I")[0]
        return Bytes(payload)

    def array(self, kind, *shape):
        size, data = int(np.prod(shape)) * np.dtype(kind).itemsize, b""
        while len(data) < size:
            data += self.frame(b"DATA").rest()
        return np.frombuffer(data, kind).reshape(shape)


class File(Bytes):
    def __init__(self, path, kind, version=1):
        super().__init__(Path(path).read_bytes())
        if kind != 1:
            assert self.frame(b"\x89ESN").take("II") == (version, kind)
        start = self.at
        self.read_spec()
        digest = hashlib.blake2b(self.data[start : self.at], digest_size=32).hexdigest()
        assert digest == json.loads(tool("esn-info", "--json", path))["digest"]

    def read_spec(self):
        assert self.frame(b"\x89ESN").take("II") == (1, 1)
        spec = self.frame(b"SPEC")
        _, self.kind, wide, _, n, taps, links, m, self.decoder, _ = spec.take("Q9I")
        *_, self.weight_scale, _, d, _, _, _ = spec.take("8d3Id")
        spec.column(), spec.texts()
        assert not spec.rest()
        self.inputs = []
        for _ in range(d):
            frame = self.frame(b"INPT")
            offset, scale, *_ = frame.take("2dQ4d")
            self.inputs.append((frame.column(), offset, scale))
        self.type, self.n, self.features = "<f8" if wide else "<f4", n, n + taps * d
        self.bias = self.array(self.type, n)
        self.input = self.array(self.type, d if self.kind < 4 else m * d, n)
        if self.kind < 4:
            self.leak = self.array(self.type, n)
            self.recurrent = self.array(self.type, [links, links, 1, n][self.kind], n)
            self.sources = self.array("<u4", *[(links, 1), (links, n), (1, 1), (0,)][self.kind])
        elif self.kind == 4 and self.decoder > 0:
            c = min(n, 4096) if self.decoder == 1 else 2 * min(2 * (m * d + 1), n // 2)
            self.recurrent = self.array(self.type, m * d, c)
            self.intercept = self.array(self.type, m * d) if self.decoder == 1 else 0
        self.frame(b"END.")

    def goal(self):
        frame = self.frame(b"GOAL")
        _, _, targets, horizons = frame.take("4I")
        self.horizons = frame.take(f"{horizons}I")
        for _ in range(targets):
            self.frame(b"TRGT")
        return targets * horizons

    def end(self):
        payload = self.frame(b"END.")
        assert not self.rest()
        return payload

    def run(self, data):
        """With tanh for the classic kinds, and relu for the others."""
        names, offsets, scales = zip(*self.inputs, strict=True)
        s, r, d = np.zeros(self.n), np.zeros(len(self.input)), len(names)
        for u in (columns(data, names) - offsets) / scales:
            if self.kind < 4:
                units = np.arange(self.n)
                sources = units[:, None] if self.kind == 3 else self.sources
                sources = (sources + units) % self.n if self.kind in (0, 2) else sources
                z = self.bias + u @ self.input + (self.recurrent * s[sources]).sum(axis=0)
                s = (1 - self.leak) * s + self.leak * np.tanh(z)
            else:
                if self.kind == 4 and self.decoder == 0:
                    r = self.input @ s * 2 / (self.n * self.weight_scale**2 / 3)
                elif self.kind == 4:
                    r = self.recurrent @ s[: self.recurrent.shape[1]] + self.intercept
                r = np.concatenate([r[d:], u])
                s = np.maximum(self.bias + r @ self.input, 0)
            yield s


def specs(data, *paths):
    for path in paths:
        spec = File(path, 1)
        found = features_of(path, data)[:, : spec.n]
        np.testing.assert_allclose(list(spec.run(data)), found, rtol=0, atol=1e-8, err_msg=path)


def stream_rows(path):
    stream, rows = File(path, 2), []
    text = stream.frame(b"TEXT")
    assert (text.take("I"), text.text()) == ((0,), "")
    assert text.take("6I")[:2] == (0, ord(","))
    lines = [text.text()]
    while stream.next_type() == b"ROW.":
        row = stream.frame(b"ROW.")
        assert row.take("QQII") == (len(rows), len(rows) + 2, 0, 0)
        rows.append(np.frombuffer(row.raw(4 * stream.features), "<f4"))
        lines.append(row.rest().decode())
    assert stream.end().take("QI") == (len(rows), 0)
    return lines, np.array(rows, float)


def others(data, states, readout, sums, checkpoint):
    """Of `data`, for y at horizon 1 and no washout; the checkpoint has every option."""
    lines, x = stream_rows(states)
    assert lines == Path(data).read_text().splitlines()
    y = columns(data, ["y"])[1:, 0]

    file = File(readout, 3)
    m, f = file.goal(), file.features
    assert file.frame(b"RDOT").take("Q")[0] == len(y)
    weights = np.vstack([file.array("<f8", m), file.array("<f8", m, f).T])
    np.testing.assert_array_equal(weights, dump("Wout", readout))
    np.testing.assert_allclose(file.array("<f8", f), x[:-1].mean(axis=0), atol=1e-12)
    np.testing.assert_allclose(file.array("<f8", f), x[:-1].var(axis=0), atol=1e-12)
    np.testing.assert_allclose(file.array("<f8", m, 5)[0, 0], y.std())
    file.end()

    file = File(sums, 4)
    file.goal()
    file.array("u1", *file.frame(b"SHRD").take("I"), 32)
    folds, _ = file.frame(b"SUMS").take("II")
    origins = np.frombuffer(file.frame(b"ORIG").rest())
    total = 0
    for _ in range(folds):
        file.frame(b"FOLD")
        total += np.frombuffer(b"".join(file.frame(b"PROD").rest() for _ in range(f + 1 + m)))
    moved = x[:-1] - origins[:f]
    expected = [(moved.T @ moved)[np.tril_indices(f)], moved.sum(axis=0), (y - origins[f]) @ moved]
    np.testing.assert_allclose(total, np.concatenate(expected), atol=1e-9)
    file.end()

    file = File(checkpoint, 5, version=2)
    head = file.frame(b"CKPT")
    assert head.take("64xQ") == (1,) and file.frame(b"KEY.").rest() == b""
    listed = [head.take("4sQ") for _ in ("each", "shared") for _ in range(*head.take("I"))]
    parts = {tag: file.array("u1", size).tobytes() for tag, size in listed}
    file.end()
    assert parts[b"AGE."] == struct.pack("<Q", len(x))
    np.testing.assert_array_equal(np.frombuffer(parts[b"UNIT"] + parts[b"TAPS"], "<f4"), x[-1])
    np.testing.assert_array_equal(np.frombuffer(parts[b"HELD"]), columns(data, ["u", "y"])[-1])
    assert parts[b"RING"] == struct.pack("<2Q", len(x), 2)
    newest = np.frombuffer(parts[b"PAST"]).reshape(2, -1)[(len(x) - 1) % 2]
    assert len(newest) == 1 + 2 * m + 1 + (f + 1) // 2 and newest[1 + 2 * m] == y[-1]
    assert (len(parts[b"WIDE"]), len(parts[b"ALRM"])) == (8 * m, 24)
    assert len(parts[b"RLS."]) == 8 * (3 + (f + 1) * (f + 2) // 2 + m * (f + 1) + 1)
    assert len(parts[b"RLS+"]) == 8 * (8 + 24 * 8 * (f // 8 + 1))


def frame_of(kind, payload, padding=b"\0"):
    body = struct.pack("<4sI", kind, len(payload)) + payload + padding * (-(len(payload) + 4) % 8)
    return body + struct.pack("<I", crc32c(body))


def frames_of(path):
    file = Bytes(Path(path).read_bytes())
    while kind := file.next_type():
        yield kind, file.frame(kind).rest()


def respell(spec):
    """The same spec in bytes that our writer would not choose, as another version's would be."""
    for kind, payload in frames_of(spec):
        filler = b"\0" if kind in (b"DATA", b"END.") else b"\1"
        sys.stdout.buffer.write(frame_of(kind, payload, filler))


def alter_watch(path, change):
    """Each column's parts in reverse with an unknown one, and perhaps with spoilt weights."""
    for kind, payload in frames_of(path):
        if kind == b"CHAN":
            parts, at = {b"NEW.": b"new"}, 12
            for _ in range(*struct.unpack_from("<I", payload, 8)):
                tag, size = struct.unpack_from("<4sI", payload, at)
                parts[tag], at = payload[at + 8 : at + 8 + size], at + 8 + size
            assert len(parts[b"RLS."]) == 8 * (1 + 10 + 100)
            last = {"nan": struct.pack("<d", np.nan), "short": b""}.get(change, parts[b"RLS."][-8:])
            parts[b"RLS."] = parts[b"RLS."][:-8] + last
            stored = (struct.pack("<4sI", tag, len(p)) + p for tag, p in reversed(parts.items()))
            payload = payload[:8] + struct.pack("<I", len(parts)) + b"".join(stored) + payload[at:]
        sys.stdout.buffer.write(frame_of(kind, payload))


def set_kind(spec, number):
    for kind, payload in frames_of(spec):
        if kind == b"SPEC":
            payload = payload[:8] + struct.pack("<I", int(number)) + payload[12:]
        sys.stdout.buffer.write(frame_of(kind, payload))


def rename_frame(path, old, new):
    for kind, payload in frames_of(path):
        sys.stdout.buffer.write(frame_of(new.encode() if kind == old.encode() else kind, payload))


def add_part(checkpoint):
    """Gives each key an unknown part, before all its others."""
    for kind, payload in frames_of(checkpoint):
        if kind == b"CKPT":
            count = struct.unpack_from("<I", payload, 72)[0]
            payload = payload[:72] + struct.pack("<I4sQ", count + 1, b"NEW.", 3) + payload[76:]
        sys.stdout.buffer.write(frame_of(kind, payload))
        if kind == b"KEY.":
            sys.stdout.buffer.write(frame_of(b"DATA", b"new"))


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
