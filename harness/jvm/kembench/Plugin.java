package kembench;

import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * The face of an encryption scheme in Java. Its class has a public constructor that takes the
 * scheme's name and its parameters. An exception is a refusal only if it is a checked one.
 */
public interface Plugin {
    record Keys(byte[] pk, byte[] sk) {}

    record Range(int count, int min, int max) {}

    /** {@code load} is untimed: from the joined operands it makes the call that is timed. */
    record Kernel(String name, List<Range> inputs, Range output, int modulus,
                  Function<int[], Supplier<int[]>> load) {}

    Keys keypair(SecureRandom coins) throws GeneralSecurityException;

    byte[] encrypt(byte[] pk, byte[] m, SecureRandom coins) throws GeneralSecurityException;

    byte[] decrypt(byte[] sk, byte[] ct) throws GeneralSecurityException;

    default List<Kernel> kernels() {
        return List.of();
    }

    /** The arguments are the class, the scheme, and then each parameter as NAME:VALUE. */
    static Plugin load(String... arguments) throws ReflectiveOperationException {
        Map<String, String> parameters = new HashMap<>();
        for (int i = 2; i < arguments.length; i++) {
            String[] pair = arguments[i].split(":", 2);
            parameters.put(pair[0], pair[1]);
        }
        return Class.forName(arguments[0])
            .asSubclass(Plugin.class)
            .getConstructor(String.class, Map.class)
            .newInstance(arguments[1], parameters);
    }
}
