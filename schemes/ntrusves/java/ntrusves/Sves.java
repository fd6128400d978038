package ntrusves;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.SecureRandom;
import java.util.Arrays;
import javax.crypto.BadPaddingException;

/** Key generation, and SVES-3 encryption and decryption. None is constant-time. */
record Sves(Parameters set, Multiplication method) {
    static final int SEED_BYTES = 32;

    static int[][] sorted(int[][] lists) {
        int[][] sorted = new int[lists.length][];
        for (int i = 0; i < lists.length; i++) {
            sorted[i] = lists[i].clone();
            Arrays.sort(sorted[i]);
        }
        return sorted;
    }

    private static byte[] draw(SecureRandom random, int count) {
        byte[] bytes = new byte[count];
        random.nextBytes(bytes);
        return bytes;
    }

    int[][] sparse(byte[] seed) {
        return new Mgf1(set, seed).indices(set.factors(), set.d());
    }

    private int[] binary(int... indices) {
        int[] a = new int[set.n()];
        for (int index : indices) {
            a[index] = 1;
        }
        return a;
    }

    /** a f, where f = 1 + 2 F. */
    int[] timesF(int[] a, int[][] bigF) {
        int[] product = method.multiply(a, sorted(bigF), set.q());
        Arrays.setAll(product, i -> (a[i] + 2 * product[i]) % set.q());
        return product;
    }

    /** The key with h = 2 g / f, or null if f has no inverse. */
    Keys.Private keyFrom(int[][] bigF, int[] g) {
        int[] twiceG = Arrays.stream(binary(g)).map(x -> 2 * x).toArray();
        int[] h = Ring.divide(twiceG, timesF(binary(0), bigF), set.q());
        return h == null ? null : new Keys.Private(bigF, new Keys.Public(set, h));
    }

    Keys.Private generate(SecureRandom random) {
        int[] g;
        do {
            g = new Mgf1(set, draw(random, SEED_BYTES)).indices(1, set.dg())[0];
        } while (Ring.divide(binary(0), binary(g), set.q()) == null);
        Keys.Private key;
        do {
            key = keyFrom(sparse(draw(random, SEED_BYTES)), g);
        } while (key == null);
        return key;
    }

    /** R = r h. */
    private int[] blind(int[] h, byte[] m, byte[] b) {
        ByteBuffer seed = ByteBuffer.allocate(3 + m.length + b.length);
        seed.put((byte) (set.id() >> 16)).putShort((short) set.id()).put(m).put(b);
        return method.multiply(h, sorted(sparse(seed.array())), set.q());
    }

    /** Adds the mask of R to N bits, and clears the spare bits after them. */
    private void mask(byte[] bits, int[] bigR) {
        Mgf1 stream = new Mgf1(set, Ring.lowBits(bigR));
        for (int i = 0; i < bits.length; i++) {
            bits[i] ^= (byte) stream.nextByte();
        }
        bits[bits.length - 1] &= (byte) (0xFF >> (8 * bits.length - set.n()));
    }

    private boolean balanced(byte[] bits) {
        int ones = 0;
        for (byte each : bits) {
            ones += Integer.bitCount(each & 0xFF);
        }
        return set.dm0() <= ones && ones <= set.n() - set.dm0();
    }

    private byte[] pad(byte[] m, byte[] b) {
        return ByteBuffer.allocate(set.nLen()).put(b).put((byte) m.length).put(m).array();
    }

    /** The caller checks the length of m. */
    byte[] encrypt(Keys.Public key, byte[] m, SecureRandom random) {
        while (true) {
            byte[] b = draw(random, set.bLen());
            int[] e = blind(key.h(), m, b);
            byte[] masked = pad(m, b);
            mask(masked, e);
            if (balanced(masked)) {
                Arrays.setAll(e, i -> (e[i] + Ring.bit(masked, i)) % set.q());
                return Ring.encode(e, set.coefficientBytes());
            }
        }
    }

    /** Every rejection is the same exception, from the same line. */
    byte[] decrypt(Keys.Private key, byte[] ct) throws BadPaddingException {
        int[] e = Ring.decode(ct, set.n(), set.coefficientBytes(), set.q());
        byte[] m = e == null ? null : open(key, e);
        if (m == null) {
            throw new BadPaddingException("not a ciphertext for this key");
        }
        return m;
    }

    private byte[] open(Keys.Private key, int[] e) {
        byte[] masked = Ring.lowBits(timesF(e, key.bigF()));
        int[] bigR = new int[set.n()];
        Arrays.setAll(bigR, i -> (e[i] + set.q() - Ring.bit(masked, i)) % set.q());
        byte[] padded = masked.clone();
        mask(padded, bigR);
        // A length that is too great is cut, so that padding again gives other bytes.
        int start = set.bLen() + 1, length = Math.min(padded[start - 1] & 0xFF, set.maxMessage());
        byte[] b = Arrays.copyOf(padded, set.bLen());
        byte[] m = Arrays.copyOfRange(padded, start, start + length);
        boolean valid = balanced(masked) & MessageDigest.isEqual(padded, pad(m, b))
            & Arrays.equals(bigR, blind(key.publicKey().h(), m, b));
        return valid ? m : null;
    }
}
