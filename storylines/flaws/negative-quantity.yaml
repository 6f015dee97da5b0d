# CWE-1284
symptoms:
  - a crafted basket lowers the amount that is charged
  - orders are accepted with quantities that no shop could deliver
  - the total of an order can be driven below the price of its goods
choices:
  name: [orderTotal, priceBasket, amountDue]
  most: ["20", "50", "99"]
contract: |
  Gives the total of an order in cents. `prices` maps each product code to cents.
  `lines` is the customer's list of { code, quantity }: a listed product, and a whole number from 1 to {{most}}.
  Returns null if any line is not like that.
sources:
  - |
    function {{name}}(lines, prices) {
      let total = 0;
      for (const { code, quantity } of lines) {
        if (!Object.hasOwn(prices, code) || quantity > {{most}}) return null;
        total += prices[code] * quantity;
      }
      return total;
    }
  - |
    function {{name}}(lines, prices) {
      if (!lines.every((line) => Object.hasOwn(prices, line.code) && line.quantity)) return null;
      const total = lines.reduce((sum, line) => sum + prices[line.code] * line.quantity, 0);
      return total >= 0 ? total : null;
    }
fixed: |
  function {{name}}(lines, prices) {
    let total = 0;
    for (const { code, quantity } of lines) {
      if (!Object.hasOwn(prices, code) || !Number.isInteger(quantity) || quantity < 1 || quantity > {{most}}) return null;
      total += prices[code] * quantity;
    }
    return total;
  }
helper: |
  (quantity, code = "pen") =>
    attempt(() => {{name}}([{ code: "desk", quantity: 1 }, { code, quantity }], { desk: 9000, pen: 150 }))
works: |
  {{helper}}(1) === 9150 && {{helper}}(3) === 9450
  {{helper}}({{most}}) === 9000 + 150 * {{most}}
  {{helper}}(1, "unlisted") === null
closed: |
  {{helper}}(-2) === null && {{helper}}("-2") === null
  {{helper}}(0.01) === null && {{helper}}(1.5) === null
  {{helper}}(0) === null && {{helper}}({{most}} + 1) === null
  {{helper}}("many") === null
