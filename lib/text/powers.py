"""Writes the table of powers of ten: python3 lib/text/powers.py > lib/text/powers.c"""

LEAST, GREATEST = -326, 324


def leading_bits(power: int) -> int:
    """The first 128 bits of 10**power, rounded down."""
    scaled: int = (10 ** max(power, 0) << 2048) // 10 ** max(-power, 0)
    return scaled >> (scaled.bit_length() - 128)


def main() -> None:
    entries = [
        "{{0x{:016x}, 0x{:016x}}},".format(*divmod(leading_bits(power), 1 << 64))
        for power in range(LEAST, GREATEST + 1)
    ]
    print('/* Written by powers.py. */\n#include "text/powers.h"\n')
    print("const Power powers_of_ten[GREATEST_POWER - LEAST_POWER + 1] = {")
    for first in range(0, len(entries), 2):
        print("   ", *entries[first : first + 2])
    print("};")


if __name__ == "__main__":
    main()
