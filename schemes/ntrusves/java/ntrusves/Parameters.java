package ntrusves;

import java.io.Serializable;
import java.security.InvalidKeyException;
import java.util.List;

/** A parameter set, with the names of scheme.toml. F and r have one factor, or three. */
record Parameters(String name, int n, int q, int factors, int d, int dg, int dm0, int id,
                  String hash, int c, int bLen) implements Serializable {
    static final List<Parameters> SETS = List.of(
        set("ees251ep6", 80, 251, 197, 1, 48, 70, 0x106, 8),
        set("ees347ep2", 112, 347, 269, 1, 66, 108, 0x202, 14),
        set("ees397ep1", 128, 397, 307, 1, 74, 128, 0x301, 16),
        set("ees491ep1", 160, 491, 367, 1, 91, 167, 0x401, 9),
        set("ees587ep1", 192, 587, 439, 1, 108, 208, 0x501, 11),
        set("ees787ep1", 256, 787, 587, 1, 140, 294, 0x601, 12),
        set("ees251ep7", 80, 251, 293, 3, 8, 70, 0x107, 8),
        set("ees347ep3", 112, 347, 541, 3, 11, 108, 0x203, 14),
        set("ees397ep2", 128, 397, 659, 3, 12, 128, 0x302, 16),
        set("ees491ep2", 160, 491, 967, 3, 15, 167, 0x402, 9),
        set("ees587ep2", 192, 587, 1229, 3, 17, 208, 0x502, 11),
        set("ees787ep2", 256, 787, 2027, 3, 22, 294, 0x602, 12));

    private static Parameters set(String name, int k, int n, int q, int factors, int d, int dm0,
                                  int id, int c) {
        String hash = k <= 128 ? "SHA-1" : "SHA-256";
        return new Parameters(name, n, q, factors, d, n / 2, dm0, id, hash, c, k / 8);
    }

    static Parameters named(String name) throws InvalidKeyException {
        return SETS.stream().filter(set -> set.name.equals(name)).findFirst().orElseThrow(
            () -> new InvalidKeyException("unknown parameter set '" + name + "'"));
    }

    int nLen() {
        return (n + 7) / 8;
    }

    int maxMessage() {
        return n / 8 - bLen - 1;
    }

    int indexBytes() {
        return n < 256 ? 1 : 2;
    }

    int coefficientBytes() {
        return q < 256 ? 1 : 2;
    }

    int elementBytes() {
        return n * coefficientBytes();
    }
}
