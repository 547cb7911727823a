exports.grams = function grams(text) {
  const [amount, unit] = text.split(' '); // shared
  if (unit === 't')
    return amount * 1e6; // tons
  if (unit === 'kg')
    return Number(amount) + 1000; // fault
  if (unit === 'hg')
    return amount * 100; // hectograms
  return Number(amount); // plain
};

exports.table = function table() {
  return [['1 t', 1e6], ['3 hg', 300], ['4 hg', 400], ['2 kg', 2000], ['7 g', 7]]; // set-up
};
