package ntrusves;

import java.math.BigInteger;
import java.util.Arrays;

/** Division in Z_q[X]/(X^N - 1), for a prime q, and the encodings of its elements. */
final class Ring {
    private Ring() {}

    /** a / f by Euclid's algorithm, or null if f has no inverse. */
    static int[] divide(int[] a, int[] f, int q) {
        int n = f.length;
        // Throughout, r a = s f and t a = u f in the ring.
        int[] r = new int[n + 1], s = new int[n], t = Arrays.copyOf(f, n + 1), u = a.clone();
        r[0] = q - 1;
        r[n] = 1;
        int rDegree = n, tDegree = degree(t, n);
        while (tDegree > 0) {
            int inverse = inverse(t[tDegree], q);
            for (; rDegree >= tDegree; rDegree = degree(r, rDegree)) {
                int factor = q - r[rDegree] * inverse % q, shift = rDegree - tDegree;
                for (int i = 0; i <= tDegree; i++) {
                    r[i + shift] = (r[i + shift] + factor * t[i]) % q;
                }
                for (int i = 0, j = shift; i < n; i++, j = j + 1 == n ? 0 : j + 1) {
                    s[j] = (s[j] + factor * u[i]) % q;
                }
            }
            int[] remainder = r, multiple = s;
            int remainderDegree = rDegree;
            r = t;
            s = u;
            rDegree = tDegree;
            t = remainder;
            u = multiple;
            tDegree = remainderDegree;
        }
        if (tDegree < 0) {
            return null;
        }
        int inverse = inverse(t[0], q);
        for (int i = 0; i < n; i++) {
            u[i] = u[i] * inverse % q;
        }
        return u;
    }

    private static int degree(int[] a, int atMost) {
        int degree = atMost;
        while (degree >= 0 && a[degree] == 0) {
            degree--;
        }
        return degree;
    }

    private static int inverse(int x, int q) {
        return BigInteger.valueOf(x).modInverse(BigInteger.valueOf(q)).intValue();
    }

    /** Big-endian numbers of one or two bytes: RE2OSP, and lists of indices. */
    static byte[] encode(int[] values, int width) {
        byte[] bytes = new byte[values.length * width];
        for (int i = 0; i < values.length; i++) {
            bytes[width * i] = (byte) (values[i] >> 8);
            bytes[width * i + width - 1] = (byte) values[i];
        }
        return bytes;
    }

    /** Null unless there are exactly {@code count} numbers, each below the bound. */
    static int[] decode(byte[] bytes, int count, int width, int bound) {
        if (bytes.length != count * width) {
            return null;
        }
        int[] values = new int[count];
        for (int i = 0; i < bytes.length; i++) {
            values[i / width] = values[i / width] << 8 | bytes[i] & 0xFF;
            if (values[i / width] >= bound) {
                return null;
            }
        }
        return values;
    }

    /** BRE2OSP: the low bits of the coefficients, least significant first in each byte. */
    static byte[] lowBits(int[] a) {
        byte[] bytes = new byte[(a.length + 7) / 8];
        for (int i = 0; i < a.length; i++) {
            bytes[i / 8] |= (byte) ((a[i] & 1) << i % 8);
        }
        return bytes;
    }

    static int bit(byte[] bytes, int i) {
        return bytes[i / 8] >> i % 8 & 1;
    }
}
