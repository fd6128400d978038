package ntrusves;

import java.security.InvalidAlgorithmParameterException;
import java.security.InvalidKeyException;
import java.security.InvalidParameterException;
import java.security.KeyPair;
import java.security.KeyPairGeneratorSpi;
import java.security.SecureRandom;
import java.security.spec.AlgorithmParameterSpec;
import java.security.spec.NamedParameterSpec;
import java.util.Locale;

/** KeyPairGenerator. A key size is the N of a binary set; the default is the largest. */
final class Generator extends KeyPairGeneratorSpi {
    private Parameters set;
    private SecureRandom random;

    Generator() {
        initialize(787, null);
    }

    @Override
    public void initialize(int n, SecureRandom random) {
        set = Parameters.SETS.stream().filter(each -> each.n() == n).findFirst().orElseThrow(
            () -> new InvalidParameterException("no parameter set has N = " + n));
        this.random = random;
    }

    @Override
    public void initialize(AlgorithmParameterSpec spec, SecureRandom random)
        throws InvalidAlgorithmParameterException {
        if (!(spec instanceof NamedParameterSpec named)) {
            throw new InvalidAlgorithmParameterException("name the set by a NamedParameterSpec");
        }
        try {
            set = Parameters.named(named.getName().toLowerCase(Locale.ROOT));
        } catch (InvalidKeyException error) {
            throw new InvalidAlgorithmParameterException(error.getMessage());
        }
        this.random = random;
    }

    @Override
    public KeyPair generateKeyPair() {
        Sves sves = new Sves(set, Multiplication.PATTERN);
        Keys.Private key = sves.generate(random == null ? new SecureRandom() : random);
        return new KeyPair(key.publicKey(), key);
    }
}
