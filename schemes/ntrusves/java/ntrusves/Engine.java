package ntrusves;

import java.io.ByteArrayOutputStream;
import java.security.AlgorithmParameters;
import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.Key;
import java.security.KeyFactory;
import java.security.NoSuchAlgorithmException;
import java.security.SecureRandom;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;
import javax.crypto.BadPaddingException;
import javax.crypto.Cipher;
import javax.crypto.CipherSpi;
import javax.crypto.IllegalBlockSizeException;
import javax.crypto.NoSuchPaddingException;
import javax.crypto.ShortBufferException;
import javax.crypto.spec.SecretKeySpec;

/** Cipher. As with RSA, the input is one block, which doFinal processes. */
final class Engine extends CipherSpi {
    private final Multiplication method;
    private final ByteArrayOutputStream input = new ByteArrayOutputStream();
    private Key key;
    private Parameters set;
    private SecureRandom random;

    Engine(Multiplication method) {
        this.method = method;
    }

    @Override
    protected void engineSetMode(String mode) throws NoSuchAlgorithmException {
        if (!mode.equalsIgnoreCase("ECB") && !mode.equalsIgnoreCase("NONE")) {
            throw new NoSuchAlgorithmException("NTRUSVES has no mode " + mode);
        }
    }

    @Override
    protected void engineSetPadding(String padding) throws NoSuchPaddingException {
        if (!padding.equalsIgnoreCase("SVES3Padding")) {
            throw new NoSuchPaddingException("the padding is SVES3Padding, not " + padding);
        }
    }

    @Override
    protected int engineGetBlockSize() {
        return 0;
    }

    @Override
    protected int engineGetOutputSize(int inputLength) {
        return key instanceof Keys.Public ? set.elementBytes() : set.maxMessage();
    }

    @Override
    protected int engineGetKeySize(Key any) throws InvalidKeyException {
        return setOf(Keys.translate(any)).n();
    }

    @Override
    protected byte[] engineGetIV() {
        return null;
    }

    @Override
    protected AlgorithmParameters engineGetParameters() {
        return null;
    }

    private static Parameters setOf(Key ours) {
        return (ours instanceof Keys.Private secret ? secret.publicKey() : (Keys.Public) ours).set();
    }

    @Override
    protected void engineInit(int mode, Key given, SecureRandom random) throws InvalidKeyException {
        Key ours = Keys.translate(given);
        boolean encrypts = mode == Cipher.ENCRYPT_MODE || mode == Cipher.WRAP_MODE;
        if (encrypts != ours instanceof Keys.Public) {
            throw new InvalidKeyException("a public key encrypts, and a private key decrypts");
        }
        key = ours;
        set = setOf(ours);
        this.random = random == null ? new SecureRandom() : random;
        input.reset();
    }

    @Override
    protected void engineInit(int mode, Key given, AlgorithmParameterSpec spec, SecureRandom random)
        throws InvalidKeyException, InvalidAlgorithmParameterException {
        refuse(spec);
        engineInit(mode, given, random);
    }

    @Override
    protected void engineInit(int mode, Key given, AlgorithmParameters spec, SecureRandom random)
        throws InvalidKeyException, InvalidAlgorithmParameterException {
        refuse(spec);
        engineInit(mode, given, random);
    }

    private static void refuse(Object parameters) throws InvalidAlgorithmParameterException {
        if (parameters != null) {
            throw new InvalidAlgorithmParameterException("the key gives the parameter set");
        }
    }

    /** Keeps no more than it takes to know that the input is too long. */
    @Override
    protected byte[] engineUpdate(byte[] bytes, int offset, int length) {
        if (length > 0) {
            input.write(bytes, offset, Math.min(length, set.elementBytes() + 1 - input.size()));
        }
        return new byte[0];
    }

    @Override
    protected int engineUpdate(byte[] bytes, int offset, int length, byte[] out, int at) {
        return engineUpdate(bytes, offset, length).length;
    }

    @Override
    protected byte[] engineDoFinal(byte[] bytes, int offset, int length)
        throws IllegalBlockSizeException, BadPaddingException {
        engineUpdate(bytes, offset, length);
        byte[] block = input.toByteArray();
        input.reset();
        Sves sves = new Sves(set, method);
        if (key instanceof Keys.Public publicKey) {
            if (block.length > set.maxMessage()) {
                throw new IllegalBlockSizeException(
                    "a message has at most " + set.maxMessage() + " bytes");
            }
            return sves.encrypt(publicKey, block, random);
        }
        if (block.length != set.elementBytes()) {
            throw new IllegalBlockSizeException("a ciphertext has " + set.elementBytes() + " bytes");
        }
        return sves.decrypt((Keys.Private) key, block);
    }

    @Override
    protected int engineDoFinal(byte[] bytes, int offset, int length, byte[] out, int at)
        throws ShortBufferException, IllegalBlockSizeException, BadPaddingException {
        if (out.length - at < engineGetOutputSize(length)) {
            throw new ShortBufferException("it needs " + engineGetOutputSize(length) + " bytes");
        }
        byte[] result = engineDoFinal(bytes, offset, length);
        System.arraycopy(result, 0, out, at, result.length);
        return result.length;
    }

    @Override
    protected byte[] engineWrap(Key wrapped) throws IllegalBlockSizeException, InvalidKeyException {
        byte[] bytes = wrapped.getEncoded();
        if (bytes == null) {
            throw new InvalidKeyException("the key has no encoding");
        }
        try {
            return engineDoFinal(bytes, 0, bytes.length);
        } catch (BadPaddingException error) {
            throw new InvalidKeyException(error);
        }
    }

    @Override
    protected Key engineUnwrap(byte[] wrapped, String algorithm, int type)
        throws InvalidKeyException, NoSuchAlgorithmException {
        try {
            byte[] bytes = engineDoFinal(wrapped, 0, wrapped.length);
            if (type == Cipher.SECRET_KEY) {
                return new SecretKeySpec(bytes, algorithm);
            }
            KeyFactory factory = KeyFactory.getInstance(algorithm);
            return type == Cipher.PUBLIC_KEY
                ? factory.generatePublic(new X509EncodedKeySpec(bytes))
                : factory.generatePrivate(new PKCS8EncodedKeySpec(bytes));
        } catch (IllegalBlockSizeException | BadPaddingException | InvalidKeySpecException
                 | IllegalArgumentException error) {
            throw new InvalidKeyException("the key cannot be unwrapped", error);
        }
    }
}
