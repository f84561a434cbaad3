// A reporter that only takes Gatewright's options off the command line, which tests of a program may parse.
'use strict';

module.exports = class {
  constructor() {
    process.argv.splice(2, Infinity, ...JSON.parse(process.env.GATEWRIGHT_ARGUMENTS ?? '[]'));
  }
};
