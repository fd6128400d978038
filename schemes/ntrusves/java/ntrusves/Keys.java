package ntrusves;

import static ntrusves.Der.BIT_STRING;
import static ntrusves.Der.IA5_STRING;
import static ntrusves.Der.INTEGER;
import static ntrusves.Der.OCTET_STRING;
import static ntrusves.Der.SEQUENCE;

import java.nio.charset.StandardCharsets;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.stream.IntStream;

/** Keys, in the raw form of the C code and in the ASN.1 of the paper's appendix B. */
final class Keys {
    static final String ALGORITHM = "NTRUSVES";
    /** A placeholder, as in der.py; below, its AlgorithmIdentifier. */
    static final String OID = "1.3.6.1.4.1.32473.1.1.1.1";
    private static final byte[] IDENTIFIER =
        HexFormat.of().parseHex("3010060c2b0601040181fd59010101010500");

    private Keys() {}

    record Public(Parameters set, int[] h) implements PublicKey {
        static Public fromRaw(Parameters set, byte[] pk) throws InvalidKeyException {
            int[] h = Ring.decode(pk, set.n(), set.coefficientBytes(), set.q());
            require(h != null, "h must have N coefficients, each below q");
            return new Public(set, h);
        }

        static Public fromDer(byte[] der) throws InvalidKeyException {
            byte[] bits = Der.sequence(der, 0, SEQUENCE, BIT_STRING)[1];
            byte[][] fields = Der.sequence(bits, 1, IA5_STRING, OCTET_STRING);
            return canonical(fromRaw(named(fields[0]), fields[1]), der);
        }

        byte[] raw() {
            return Ring.encode(h, set.coefficientBytes());
        }

        @Override
        public byte[] getEncoded() {
            byte[] key = Der.write(SEQUENCE, name(set), Der.write(OCTET_STRING, raw()));
            return Der.write(SEQUENCE, IDENTIFIER, Der.write(BIT_STRING, new byte[1], key));
        }

        @Override
        public String getAlgorithm() {
            return ALGORITHM;
        }

        @Override
        public String getFormat() {
            return "X.509";
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Public key && set.equals(key.set) && Arrays.equals(h, key.h);
        }

        @Override
        public int hashCode() {
            return Arrays.hashCode(h);
        }
    }

    /** F is its lists of indices, in any order. */
    record Private(int[][] bigF, Public publicKey) implements PrivateKey {
        static Private fromRaw(Parameters set, byte[] sk) throws InvalidKeyException {
            int split = sk.length - set.elementBytes();
            require(split >= 0, "the secret key is too short");
            return new Private(indices(set, Arrays.copyOf(sk, split), set.factors(), set.d()),
                               Public.fromRaw(set, Arrays.copyOfRange(sk, split, sk.length)));
        }

        static Private fromDer(byte[] der) throws InvalidKeyException {
            byte[] inner = Der.sequence(der, 0, INTEGER, SEQUENCE, OCTET_STRING)[2];
            byte[][] fields = Der.sequence(inner, 0, IA5_STRING, OCTET_STRING, OCTET_STRING);
            Parameters set = named(fields[0]);
            Private key = new Sves(set, Multiplication.BAILEY).keyFrom(
                indices(set, fields[1], set.factors(), set.d()),
                indices(set, fields[2], 1, set.dg())[0]);
            require(key != null, "f = 1 + 2 F has no inverse");
            return canonical(key, der);
        }

        byte[] raw() {
            int[] all = Arrays.stream(bigF).flatMapToInt(Arrays::stream).toArray();
            return Der.join(Ring.encode(all, publicKey.set.indexBytes()), publicKey.raw());
        }

        @Override
        public byte[] getEncoded() {
            Parameters set = publicKey.set;
            int[] twiceG = new Sves(set, Multiplication.BAILEY).timesF(publicKey.h, bigF);
            int[] g = IntStream.range(0, set.n()).filter(i -> twiceG[i] != 0).toArray();
            byte[] key = Der.write(SEQUENCE, name(set), descending(set, bigF), descending(set, g));
            return Der.write(SEQUENCE, Der.write(INTEGER, new byte[1]), IDENTIFIER,
                             Der.write(OCTET_STRING, key));
        }

        @Override
        public String getAlgorithm() {
            return ALGORITHM;
        }

        @Override
        public String getFormat() {
            return "PKCS#8";
        }

        @Override
        public boolean equals(Object other) {
            return other instanceof Private key
                && MessageDigest.isEqual(getEncoded(), key.getEncoded());
        }

        @Override
        public int hashCode() {
            return publicKey.hashCode();
        }
    }

    /** Ours as it is, and another provider's through its encoding. */
    static Key translate(Key key) throws InvalidKeyException {
        if (key instanceof Public || key instanceof Private) {
            return key;
        }
        byte[] der = key == null ? null : key.getEncoded();
        require(der != null, "the key has no encoding");
        return key instanceof PublicKey ? Public.fromDer(der) : Private.fromDer(der);
    }

    private static void require(boolean condition, String message) throws InvalidKeyException {
        if (!condition) {
            throw new InvalidKeyException(message);
        }
    }

    private static <K extends Key> K canonical(K key, byte[] der) throws InvalidKeyException {
        require(Arrays.equals(key.getEncoded(), der), "not the DER of an NTRUSVES key: its "
            + "algorithm, version, lengths or order of indices are wrong, or bytes follow it");
        return key;
    }

    private static Parameters named(byte[] name) throws InvalidKeyException {
        return Parameters.named(new String(name, StandardCharsets.US_ASCII));
    }

    private static byte[] name(Parameters set) {
        return Der.write(IA5_STRING, set.name().getBytes(StandardCharsets.US_ASCII));
    }

    private static byte[] descending(Parameters set, int[]... lists) {
        int[] all = Arrays.stream(lists)
            .flatMapToInt(list -> Arrays.stream(list).map(i -> -i).sorted().map(i -> -i)).toArray();
        return Der.write(OCTET_STRING, Ring.encode(all, set.indexBytes()));
    }

    private static int[][] indices(Parameters set, byte[] bytes, int count, int d)
        throws InvalidKeyException {
        int[] all = Ring.decode(bytes, count * d, set.indexBytes(), set.n());
        require(all != null, "a list of indices has the wrong length, or one that is not below N");
        int[][] lists = new int[count][];
        for (int i = 0; i < count; i++) {
            lists[i] = Arrays.copyOfRange(all, i * d, (i + 1) * d);
            boolean[] taken = new boolean[set.n()];
            for (int index : lists[i]) {
                require(!taken[index], "a list of indices repeats one");
                taken[index] = true;
            }
        }
        return lists;
    }
}
