package ntrusves;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.function.ToIntFunction;
import javax.crypto.Cipher;
import kembench.Plugin;

/** The provider as a plug-in of kembench: raw keys, and the parameters of the manifest. */
public abstract class Face implements Plugin {
    public static final class Bailey extends Face {
        public Bailey(String name, Map<String, String> values) throws GeneralSecurityException {
            super(name, values, Multiplication.BAILEY);
        }
    }

    public static final class Lee extends Face {
        public Lee(String name, Map<String, String> values) throws GeneralSecurityException {
            super(name, values, Multiplication.LEE);
        }
    }

    public static final class Pattern extends Face {
        public Pattern(String name, Map<String, String> values) throws GeneralSecurityException {
            super(name, values, Multiplication.PATTERN);
        }
    }

    private final Parameters set;
    private final Sves sves;
    private final Cipher cipher;

    /** One of the twelve sets runs with the provider's own parameters, so that kat checks them. */
    private Face(String name, Map<String, String> values, Multiplication method)
        throws GeneralSecurityException {
        ToIntFunction<String> of = key -> Integer.parseInt(values.get(key));
        Parameters stated = new Parameters(name, of.applyAsInt("n"),
            of.applyAsInt("q"), values.get("form").equals("product") ? 3 : 1, of.applyAsInt("d"),
            of.applyAsInt("dg"), of.applyAsInt("dm0"), of.applyAsInt("id"),
            values.get("hash").replace("sha", "SHA-"), of.applyAsInt("c"), of.applyAsInt("b_len"));
        set = Parameters.SETS.stream().filter(s -> s.name().equals(name)).findAny().orElse(stated);
        sves = new Sves(set, method);
        cipher = Cipher.getInstance("NTRUSVES-" + method, new NtruSvesProvider());
    }

    @Override
    public Plugin.Keys keypair(SecureRandom coins) {
        var key = sves.generate(coins);
        return new Plugin.Keys(key.publicKey().raw(), key.raw());
    }

    @Override
    public byte[] encrypt(byte[] pk, byte[] m, SecureRandom coins) throws GeneralSecurityException {
        cipher.init(Cipher.ENCRYPT_MODE, ntrusves.Keys.Public.fromRaw(set, pk), coins);
        return cipher.doFinal(m);
    }

    @Override
    public byte[] decrypt(byte[] sk, byte[] ct) throws GeneralSecurityException {
        cipher.init(Cipher.DECRYPT_MODE, ntrusves.Keys.Private.fromRaw(set, sk));
        return cipher.doFinal(ct);
    }

    @Override
    public List<Kernel> kernels() {
        Range element = new Range(set.n(), 0, set.q() - 1);
        Range seed = new Range(Sves.SEED_BYTES, 0, 255);
        return List.of(new Kernel("sparse_mul", List.of(element, seed), element, 0, this::product));
    }

    /** Pattern finding, precomputation and the reduction modulo q are all in the time. */
    private Supplier<int[]> product(int[] operands) {
        int[] a = Arrays.copyOf(operands, set.n());
        byte[] seed = Ring.encode(Arrays.copyOfRange(operands, set.n(), operands.length), 1);
        int[][] r = Sves.sorted(sves.sparse(seed));
        return () -> sves.method().multiply(a, r, set.q());
    }
}
