package kembench;

import java.io.IOException;
import java.io.PrintStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.security.GeneralSecurityException;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Runner CLASS SCHEME NAME:VALUE...: the protocol of harness/runner.c, for a Java plug-in. */
public final class Runner {
    private static final int KEYPAIR = 0, ENC = 1, DEC = 2, LIST_KERNELS = 3, RUN_KERNEL = 4;
    private static final int RESULT = 0, MORE_COINS = 1;
    private static final int EXIT_HARNESS = 86;
    private static final PrintStream REPLIES = System.out;

    private record Message(int code, List<byte[]> fields) {}

    /** Serves the coins that came with the request, and asks the driver for any beyond them. */
    @SuppressWarnings("serial")
    private static final class Coins extends SecureRandom {
        private final ByteBuffer ahead;
        private final IntStream.Builder draws = IntStream.builder();

        Coins(byte[] ahead) {
            this.ahead = ByteBuffer.wrap(ahead);
        }

        @Override
        public void nextBytes(byte[] out) {
            draws.add(out.length);
            int atHand = Math.min(out.length, ahead.remaining());
            ahead.get(out, 0, atHand);
            if (atHand < out.length) {
                send(MORE_COINS, words(out.length - atHand));
                System.arraycopy(receive().fields().get(0), 0, out, atHand, out.length - atHand);
            }
        }
    }

    private Runner() {}

    private static ByteBuffer buffer(byte[] bytes) {
        return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
    }

    private static byte[] words(int... values) {
        byte[] bytes = new byte[4 * values.length];
        buffer(bytes).asIntBuffer().put(values);
        return bytes;
    }

    private static int[] integers(byte[] bytes) {
        int[] values = new int[bytes.length / 4];
        buffer(bytes).asIntBuffer().get(values);
        return values;
    }

    private static byte[] ranges(List<Plugin.Range> ranges) {
        return words(
            ranges.stream().flatMapToInt(r -> IntStream.of(r.count(), r.min(), r.max())).toArray());
    }

    /** Exits at the end of the input. */
    private static ByteBuffer read(int count) {
        try {
            byte[] bytes = System.in.readNBytes(count);
            if (bytes.length < count) {
                System.exit(0);
            }
            return buffer(bytes);
        } catch (IOException error) {
            throw new UncheckedIOException(error);
        }
    }

    private static Message receive() {
        ByteBuffer body = read(read(4).getInt());
        Message message = new Message(body.getInt(), new ArrayList<>());
        while (body.hasRemaining()) {
            byte[] field = new byte[body.getInt()];
            body.get(field);
            message.fields().add(field);
        }
        return message;
    }

    private static void send(int code, byte[]... fields) {
        int length = 4 + Arrays.stream(fields).mapToInt(field -> 4 + field.length).sum();
        ByteBuffer message = buffer(new byte[4 + length]).putInt(length).putInt(code);
        for (byte[] field : fields) {
            message.putInt(field.length).put(field);
        }
        REPLIES.writeBytes(message.array());
        REPLIES.flush();
    }

    private static void serveOperation(Plugin plugin, int code, List<byte[]> in) {
        Coins coins = new Coins(in.get(0));
        byte[][] reply = new byte[code == KEYPAIR ? 4 : 3][0];
        try {
            if (code == KEYPAIR) {
                Plugin.Keys keys = plugin.keypair(coins);
                reply[2] = keys.pk();
                reply[3] = keys.sk();
            } else {
                reply[2] = code == ENC ? plugin.encrypt(in.get(1), in.get(2), coins)
                                       : plugin.decrypt(in.get(1), in.get(2));
            }
            reply[0] = words(0);
        } catch (GeneralSecurityException refusal) {
            reply[0] = words(-1);
        }
        reply[1] = words(coins.draws.build().toArray());
        send(RESULT, reply);
    }

    private static void serve(Plugin plugin, Message request) {
        List<byte[]> in = request.fields();
        switch (request.code()) {
            case KEYPAIR, ENC, DEC -> serveOperation(plugin, request.code(), in);
            case LIST_KERNELS -> {
                for (Plugin.Kernel k : plugin.kernels()) {
                    send(RESULT, k.name().getBytes(StandardCharsets.UTF_8), ranges(k.inputs()),
                         ranges(List.of(k.output())), words(k.modulus()));
                }
                send(RESULT);
            }
            case RUN_KERNEL -> {
                Plugin.Kernel kernel = plugin.kernels().get(integers(in.get(0))[0]);
                send(RESULT, words(kernel.load().apply(integers(in.get(1))).get()));
            }
            default -> exit(EXIT_HARNESS, "unknown request " + request.code());
        }
    }

    /** The driver quotes the last line, which in a stack trace would say nothing. */
    private static void exit(int status, Object cause) {
        System.err.println(cause);
        System.exit(status);
    }

    public static void main(String[] arguments) {
        System.setOut(System.err); // whatever the plug-in prints must stay out of the replies
        try {
            Plugin plugin = Plugin.load(arguments);
            send(RESULT);
            while (true) {
                serve(plugin, receive());
            }
        } catch (ReflectiveOperationException error) {
            Throwable cause = error.getCause() == null ? error : error.getCause();
            exit(EXIT_HARNESS, "cannot load " + arguments[0] + ": " + cause);
        } catch (RuntimeException | Error error) {
            exit(1, error);
        }
    }
}
