package ntrusves;

import java.security.InvalidKeyException;
import java.security.Key;
import java.security.KeyFactorySpi;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.spec.InvalidKeySpecException;
import java.security.spec.KeySpec;
import java.security.spec.PKCS8EncodedKeySpec;
import java.security.spec.X509EncodedKeySpec;

/** KeyFactory, for the X.509 and PKCS #8 encodings. */
final class Factory extends KeyFactorySpi {
    @Override
    protected PublicKey engineGeneratePublic(KeySpec spec) throws InvalidKeySpecException {
        if (!(spec instanceof X509EncodedKeySpec encoded)) {
            throw new InvalidKeySpecException("a public key needs an X509EncodedKeySpec");
        }
        try {
            return Keys.Public.fromDer(encoded.getEncoded());
        } catch (InvalidKeyException error) {
            throw new InvalidKeySpecException(error.getMessage(), error);
        }
    }

    @Override
    protected PrivateKey engineGeneratePrivate(KeySpec spec) throws InvalidKeySpecException {
        if (!(spec instanceof PKCS8EncodedKeySpec encoded)) {
            throw new InvalidKeySpecException("a private key needs a PKCS8EncodedKeySpec");
        }
        try {
            return Keys.Private.fromDer(encoded.getEncoded());
        } catch (InvalidKeyException error) {
            throw new InvalidKeySpecException(error.getMessage(), error);
        }
    }

    @Override
    protected <T extends KeySpec> T engineGetKeySpec(Key key, Class<T> kind)
        throws InvalidKeySpecException {
        KeySpec spec;
        try {
            byte[] der = Keys.translate(key).getEncoded();
            spec = key instanceof PublicKey ? new X509EncodedKeySpec(der)
                                            : new PKCS8EncodedKeySpec(der);
        } catch (InvalidKeyException error) {
            throw new InvalidKeySpecException(error.getMessage(), error);
        }
        if (!kind.isInstance(spec)) {
            throw new InvalidKeySpecException("this key has no " + kind.getSimpleName());
        }
        return kind.cast(spec);
    }

    @Override
    protected Key engineTranslateKey(Key key) throws InvalidKeyException {
        return Keys.translate(key);
    }
}
