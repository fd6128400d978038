import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.InvalidParameterException;
import java.security.KeyFactory;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.PrivateKey;
import java.security.Provider;
import java.security.PublicKey;
import java.security.Security;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.NamedParameterSpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.concurrent.Callable;
import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.IllegalBlockSizeException;
import javax.crypto.ShortBufferException;
import javax.crypto.spec.SecretKeySpec;

/**
 * Uses the provider through the standard calls alone. Each argument is SET:PRIVATE:CIPHERTEXT from
 * the Python code; it prints the message, and a key pair and ciphertext of its own.
 */
public final class UseProvider {
    private static final HexFormat HEX = HexFormat.of();
    private static final byte[] MESSAGE = {1, 2, 3};

    private UseProvider() {}

    private static void check(boolean condition, String what) {
        if (!condition) {
            throw new AssertionError(what);
        }
    }

    private static void expect(Class<? extends Exception> kind, Callable<?> action) {
        try {
            action.call();
        } catch (Exception error) {
            check(kind.isInstance(error), "expected " + kind + ", not " + error);
            return;
        }
        check(false, "expected " + kind);
    }

    private static Cipher cipher(String name, int mode, java.security.Key key) throws Exception {
        Cipher cipher = Cipher.getInstance(name);
        cipher.init(mode, key);
        return cipher;
    }

    private static KeyPair generate(String set) throws Exception {
        KeyPairGenerator generator = KeyPairGenerator.getInstance("NTRUSVES");
        generator.initialize(new NamedParameterSpec(set));
        return generator.generateKeyPair();
    }

    private static PublicKey publicKey(byte[] der) throws Exception {
        return KeyFactory.getInstance("NTRUSVES").generatePublic(new X509EncodedKeySpec(der));
    }

    private static PrivateKey privateKey(byte[] der) throws Exception {
        return KeyFactory.getInstance("NTRUSVES").generatePrivate(new PKCS8EncodedKeySpec(der));
    }

    private static void exchange(String set, byte[] theirKey, byte[] theirCiphertext)
        throws Exception {
        KeyPair pair = generate(set);
        byte[] pk = pair.getPublic().getEncoded(), sk = pair.getPrivate().getEncoded();
        check(publicKey(pk).equals(pair.getPublic()), "the public key comes back");
        check(privateKey(sk).equals(pair.getPrivate()), "the private key comes back");
        byte[] ct = cipher("NTRUSVES", Cipher.ENCRYPT_MODE, publicKey(pk)).doFinal(MESSAGE);
        for (String name : new String[] {"NTRUSVES-Bailey", "NTRUSVES-Lee", "NTRUSVES-Pattern"}) {
            byte[] m = cipher(name, Cipher.DECRYPT_MODE, privateKey(sk)).doFinal(ct);
            check(Arrays.equals(m, MESSAGE), name);
        }
        Cipher theirs = cipher("NTRUSVES", Cipher.DECRYPT_MODE, privateKey(theirKey));
        System.out.println(String.join(" ", HEX.formatHex(theirs.doFinal(theirCiphertext)),
                                       HEX.formatHex(pk), HEX.formatHex(sk), HEX.formatHex(ct)));
    }

    private static void badKeys() throws Exception {
        KeyPair pair = generate("ees251ep6");
        byte[] pk = pair.getPublic().getEncoded(), sk = pair.getPrivate().getEncoded();
        for (int length = 0; length <= pk.length + 1; length++) {
            byte[] cut = Arrays.copyOf(pk, length), cutSecret = Arrays.copyOf(sk, length);
            if (length != pk.length) {
                expect(InvalidKeySpecException.class, () -> publicKey(cut));
            }
            if (length != sk.length) {
                expect(InvalidKeySpecException.class, () -> privateKey(cutSecret));
            }
        }
        // 0xFF is no tag, length, letter, coefficient or index of this set.
        for (int i = 0; i < pk.length; i++) {
            byte[] damaged = pk.clone(), damagedSecret = sk.clone();
            damaged[i] = damagedSecret[i % sk.length] = -1;
            expect(InvalidKeySpecException.class, () -> publicKey(damaged));
            expect(InvalidKeySpecException.class, () -> privateKey(damagedSecret));
        }
        expect(InvalidKeySpecException.class, () -> publicKey(sk));
        expect(InvalidAlgorithmParameterException.class, () -> generate("ees251ep9"));
        expect(InvalidParameterException.class, () -> {
            KeyPairGenerator.getInstance("NTRUSVES").initialize(2048);
            return null;
        });
        PublicKey foreign = KeyPairGenerator.getInstance("X25519").generateKeyPair().getPublic();
        expect(InvalidKeyException.class, () -> cipher("NTRUSVES", Cipher.ENCRYPT_MODE, foreign));
        expect(InvalidKeyException.class,
               () -> cipher("NTRUSVES", Cipher.DECRYPT_MODE, pair.getPublic()));
    }

    private static void badBlocks() throws Exception {
        KeyPair pair = generate("ees251ep6");
        Cipher seal = cipher("NTRUSVES/ECB/SVES3Padding", Cipher.ENCRYPT_MODE, pair.getPublic());
        Cipher open = cipher("NTRUSVES", Cipher.DECRYPT_MODE, pair.getPrivate());
        expect(IllegalBlockSizeException.class, () -> seal.doFinal(new byte[21]));
        expect(ShortBufferException.class, () -> seal.doFinal(MESSAGE, 0, 3, new byte[250]));
        seal.update(MESSAGE, 0, 1);
        byte[] ct = seal.doFinal(MESSAGE, 1, 2);
        for (int i = 0; i < ct.length; i++) {
            byte[] damaged = ct.clone();
            damaged[i] ^= (byte) (1 << i % 8);
            expect(BadPaddingException.class, () -> open.doFinal(damaged));
        }
        expect(IllegalBlockSizeException.class, () -> open.doFinal(Arrays.copyOf(ct, 252)));
        Cipher other = cipher("NTRUSVES", Cipher.DECRYPT_MODE, generate("ees251ep6").getPrivate());
        expect(BadPaddingException.class, () -> other.doFinal(ct));
        check(Arrays.equals(open.doFinal(ct), MESSAGE), "a cipher works on after a refusal");
        check(open.doFinal(seal.doFinal()).length == 0, "the empty message");

        SecretKeySpec aes = new SecretKeySpec(Arrays.copyOf(MESSAGE, 16), "AES");
        byte[] wrapped = cipher("NTRUSVES", Cipher.WRAP_MODE, pair.getPublic()).wrap(aes);
        Cipher unwrap = cipher("NTRUSVES", Cipher.UNWRAP_MODE, pair.getPrivate());
        check(unwrap.unwrap(wrapped, "AES", Cipher.SECRET_KEY).equals(aes), "wrapping");
        wrapped[0] ^= 1;
        expect(InvalidKeyException.class, () -> unwrap.unwrap(wrapped, "AES", Cipher.SECRET_KEY));
    }

    public static void main(String[] arguments) throws Exception {
        Class<?> provider = Class.forName("ntrusves.NtruSvesProvider");
        Security.addProvider((Provider) provider.getConstructor().newInstance());
        for (String argument : arguments) {
            String[] parts = argument.split(":");
            exchange(parts[0], HEX.parseHex(parts[1]), HEX.parseHex(parts[2]));
        }
        badKeys();
        badBlocks();
    }
}
