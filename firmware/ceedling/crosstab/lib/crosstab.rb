# frozen_string_literal: true

require 'ceedling/plugins/plugin'

# The plug-in that crosstab.yml enables. Ceedling gives one set of flags to a whole test program,
# and does not pass on that program's output, so a mixin cannot do this alone.
class Crosstab < Plugin
  HOME = File.expand_path('../../..', __dir__)
  WRAPPED = %w[UnityBegin UnityEnd UnityDefaultTestRun UnityTestRunner UnityConcludeTest setjmp].freeze
  GCC = %w[-fsanitize-coverage=trace-pc -fno-optimize-sibling-calls].freeze
  CLANG = %w[-fsanitize-coverage=inline-bool-flag,pc-table,bb,no-prune].freeze

  # The project's sources get probes. Tests, mocks, support files and Unity get none.
  def pre_compile_execute(step)
    return unless step[:context] == TEST_SYM

    flags = %w[-fno-lto -DCROSSTAB_NO_SCRIPT]
    if @ceedling[:configurator].collection_all_source.include?(step[:source])
      flags += %w[-g -O0] + (step[:tool][:executable].include?('clang') ? CLANG : GCC)
    end
    step[:flags] += flags
  end

  def pre_link_execute(step)
    return unless step[:context] == TEST_SYM

    code = setting(:code, '.text')
    step[:flags] += WRAPPED.map { |name| "-Wl,--wrap=#{name}" } + [
      %("-Wl,--defsym=__crosstab_code_start=ADDR(#{code})"),
      %("-Wl,--defsym=__crosstab_code_end=ADDR(#{code})+SIZEOF(#{code})")
    ]
    step[:libraries] += [%("#{HOME}/lib/#{setting(:target, 'thumbv6m-none-eabi')}/libcrosstab.a")]
  end

  # Prints the board's log whole, and keeps Ceedling's reports from repeating it.
  def post_test_fixture_execute(step)
    $stdout.write("#{step[:shell_result][:output]}\n")
    step[:shell_result][:output] = ''
    step[:results][:stdout].reject! { |line| line.include?('[XT1:') }
    @ceedling[:yaml_wrapper].dump(step[:result_file], step[:results])
  end

  private

  def setting(name, default)
    @ceedling[:configurator].project_config_hash.fetch(:"crosstab_#{name}", default)
  end
end
