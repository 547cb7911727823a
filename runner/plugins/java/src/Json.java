package crosstab;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** The JDK has no JSON, and the agent can depend on nothing else. It parses only what Crosstab wrote. */
final class Json {
    private final String text;
    private int at;

    private Json(String text) {
        this.text = text;
    }

    /** {@code text} must be an object with no white space between its tokens. */
    static Object parse(String text) {
        return new Json(text).value();
    }

    private Object value() {
        if (eat('{')) {
            Map<Object, Object> members = new HashMap<>();
            for (; !eat('}'); eat(',')) {
                Object key = value();
                eat(':');
                members.put(key, value());
            }
            return members;
        }
        if (eat('[')) {
            List<Object> items = new ArrayList<>();
            for (; !eat(']'); eat(',')) {
                items.add(value());
            }
            return items;
        }
        if (eat('"')) {
            return string();
        }
        int start = at;
        while (",]}".indexOf(text.charAt(at)) < 0) {
            at++;
        }
        String word = text.substring(start, at);
        if (word.equals("true") || word.equals("false")) {
            return Boolean.valueOf(word);
        }
        return word.equals("null") ? null : Double.valueOf(word);
    }

    private String string() {
        StringBuilder string = new StringBuilder();
        while (!eat('"')) {
            if (!eat('\\')) {
                string.append(text.charAt(at++));
            } else if (eat('u')) {
                string.append((char) Integer.parseInt(text.substring(at, at + 4), 16));
                at += 4;
            } else {
                string.append("\b\f\n\r\t\"\\/".charAt("bfnrt\"\\/".indexOf(text.charAt(at++))));
            }
        }
        return string.toString();
    }

    private boolean eat(char wanted) {
        boolean isNext = text.charAt(at) == wanted;
        at += isNext ? 1 : 0;
        return isNext;
    }

    static StringBuilder quote(StringBuilder json, String text) {
        json.append('"');
        for (char letter : text.toCharArray()) {
            if (letter < ' ' || letter == '"' || letter == '\\') {
                json.append("\\u00").append(Character.forDigit(letter / 16, 16)).append(Character.forDigit(letter % 16, 16));
            } else {
                json.append(letter);
            }
        }
        return json.append('"');
    }
}
